#include "ifmap/client/subscription.hpp"

#include <utility>

#include "ifmap/contrail/embedded_server.hpp"

namespace ifmap_v1::client {
namespace {

using protocol::Reply;

/// The server inside Contrail's API server answers a poll only after this much quiet.
constexpr std::chrono::seconds poll_latency{1};

/// Calls a copy, because the call may destroy the original.
template <class... Arguments>
void call(const std::function<void(Arguments...)>& handler, std::type_identity_t<Arguments>... arguments) {
  std::function<void(Arguments...)>{handler}(arguments...);
}

}  // namespace

Subscription::Subscription(http::Loop& loop, session::AsyncSession& session, db::NodeId root,
                           Duration probe_interval, Listener listener)
    : session_{&session},
      root_{std::move(root)},
      probe_interval_{probe_interval},
      listener_{std::move(listener)},
      poll_timer_{loop},
      probe_timer_{loop} {
  if (session.is_open()) {
    subscribe();
  } else {
    session.open(or_fail([this](const Reply&) { subscribe(); }));
  }
}

session::OnReply Subscription::or_fail(std::function<void(const Reply&)> then) {
  return [this, then = std::move(then)](const Result<Reply>& reply) {
    if (!reply) return call(listener_.on_failure, reply.error());
    then(reply.value());
  };
}

void Subscription::subscribe() {
  const auto on_reply = [this](const Result<Reply>& reply) {
    if (session::is_refused_as_invalid(reply) && !std::exchange(is_depth_limited_, true)) return subscribe();
    if (!reply) return call(listener_.on_failure, reply.error());
    relay_report_ = reply->relay;
    snapshot_due_ = Clock::now() + probe_interval_ + session_->setup_limit() + poll_latency;
    poll();
    probe();  // At once, because the answer shows what kind of server it is.
    call(listener_.on_subscribed);
  };
  session_->command({is_depth_limited_ ? protocol::subscribe("root", {root_, protocol::usual_depth})
                                       : protocol::subscribe_without_depth_limit("root", root_),
                     on_reply});
}

void Subscription::poll() {
  // Changes may never come, but the snapshot is owed: a server that answers probes and withholds it is no
  // use.
  std::optional<Duration> reply_within;
  if (snapshot_due_) {
    reply_within = std::chrono::ceil<std::chrono::milliseconds>(*snapshot_due_ - Clock::now());
    if (reply_within <= Duration::zero())
      return call(listener_.on_failure, {Cause::timed_out, "timed out: no snapshot"});
  }
  session::Call request{.request = protocol::poll(), .on_entries = listener_.on_entries};
  if (snapshot_due_) request.on_bytes = listener_.on_snapshot_bytes;
  request.on_reply = or_fail([this](const Reply& reply) {
    if (reply.has_snapshot) snapshot_due_.reset();
    // Not at once: if this reply ends the session, a poll that is abandoned halfway would upset irond.
    poll_timer_.after({}, [this] { poll(); });
    call(listener_.on_reply_end, reply.has_snapshot);
  });
  session_->poll(std::move(request), reply_within);
}

void Subscription::send(protocol::Request request, std::function<void()> on_done) {
  waiting_ = {std::move(request), or_fail([this, on_done = std::move(on_done)](const Reply&) {
                go_on_asking();
                on_done();
              })};
  if (!is_asking_) go_on_asking();
}

void Subscription::go_on_asking() {
  is_asking_ = waiting_.has_value();
  if (is_asking_) {
    probe_timer_.cancel();
    return session_->command(*std::exchange(waiting_, std::nullopt));
  }
  // IF-MAP has no heartbeat: until it is asked, a hung server looks like a quiet one.
  probe_timer_.after(probe_interval_, [this] { probe(); });
}

void Subscription::probe() {
  if (std::exchange(is_asking_, true)) return;
  probe_timer_.cancel();
  session_->command({protocol::renew_session(), [this, sent_at = Clock::now()](const Result<Reply>& reply) {
                       // That server does not know renewSession, but it is alive all the same.
                       const bool is_embedded = contrail::is_from_embedded_server(reply);
                       if (!reply && !is_embedded) return call(listener_.on_failure, reply.error());
                       if (reply) relay_report_ = reply->relay;
                       go_on_asking();
                       call(listener_.on_answer, {sent_at, session_->has_unread_poll(), is_embedded});
                     }});
}

}  // namespace ifmap_v1::client
