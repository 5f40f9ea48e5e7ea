#include "ifmap/session.hpp"

#include <array>
#include <map>
#include <utility>

#include "ifmap/protocol/marker_item.hpp"
#include "ifmap/protocol/marker_watch.hpp"
#include "ifmap/protocol/xml.hpp"
#include "ifmap/session/async_session.hpp"

namespace ifmap_v1 {

using protocol::Reply;
using Entries = std::vector<Entry>;

/// Runs an AsyncSession's loop on the caller's thread, for as long as each call takes.
class Session::Impl {
 public:
  explicit Impl(const SessionOptions& options)
      : access_{Login::of(options), options.limits, options.timeout},
        session_{loop_, http::parse_https_url(options.server), access_, options.timeout} {}

  [[nodiscard]] const std::string& publisher_id() const { return session_.publisher_id(); }

  Result<> open() {
    session_.open(deliver_to(command_));
    return without_value(await(command_));
  }

  /// `make_request` may throw std::invalid_argument.
  template <class MakeRequest>
  Result<Entries> ask(MakeRequest make_request) {
    try {
      protocol::Request request = make_request();
      protocol::check_characters(request.attributes);
      protocol::check_characters(request.content);
      session_.command(call_into(command_, std::move(request)));
    } catch (const std::invalid_argument& error) {
      return Error{Cause::bad_input, error.what()};
    }
    return await(command_);
  }

  template <class MakeRequest>
  Result<> tell(MakeRequest make_request) {
    return without_value(ask(make_request));
  }

  Result<std::optional<Marker>> marker(const db::NodeId& root) {
    const Result<Entries> entries = ask([&] { return protocol::search(protocol::marker_query(root)); });
    if (!entries) return entries.error();
    protocol::MarkerWatch watch{root, last_looks_[root]};
    for (const Entry& entry : entries.value()) watch.observe(entry);
    last_looks_[root] = watch.look();
    return watch.marker();
  }

  Result<Entries> poll(Duration wait) {
    if (!std::exchange(is_polling_, true)) session_.poll(call_into(poll_, protocol::poll()), std::nullopt);
    bool is_late = false;
    http::Timer timer{loop_};
    timer.after(wait, [&] {
      is_late = true;
      loop_.quit();
    });
    // A reply that has begun is read to its end: a subscriber that pauses stalls the whole server.
    while (!poll_.reply && (!is_late || session_.is_reading_poll())) loop_.run();
    if (!poll_.reply) return Entries{};
    is_polling_ = false;
    return await(poll_);
  }

 private:
  struct Outcome {
    Entries entries;
    std::optional<Result<Reply>> reply;
  };

  static Result<> without_value(const Result<Entries>& result) {
    return result ? Result<>{} : result.error();
  }

  session::OnReply deliver_to(Outcome& outcome) {
    return [this, &outcome](Result<Reply> reply) {
      outcome.reply = std::move(reply);
      loop_.quit();
    };
  }

  session::Call call_into(Outcome& outcome, protocol::Request request) {
    return {std::move(request), deliver_to(outcome), [&outcome](std::span<const Entry> entries) {
              outcome.entries.insert(outcome.entries.end(), entries.begin(), entries.end());
            }};
  }

  Result<Entries> await(Outcome& outcome) {
    while (!outcome.reply) loop_.run();
    Result<Entries> result =
        *outcome.reply ? Result<Entries>{std::move(outcome.entries)} : outcome.reply->error();
    outcome = {};
    return result;
  }

  http::Loop loop_;
  session::Access access_;
  session::AsyncSession session_;
  Outcome command_;
  Outcome poll_;
  bool is_polling_ = false;
  std::map<db::NodeId, std::optional<protocol::MarkerWatch::Look>> last_looks_;
};

Result<Session> Session::open(const SessionOptions& options) {
  auto impl = std::make_unique<Impl>(options);
  if (const Result<> opened = impl->open(); !opened) return opened.error();
  return Session{std::move(impl)};
}

Session::Session(std::unique_ptr<Impl> impl) : impl_{std::move(impl)} {}
Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

const std::string& Session::publisher_id() const { return impl_->publisher_id(); }

Result<> Session::publish(std::span<const db::Item> items, Lifetime lifetime) {
  return items.empty() ? Result<>{} : impl_->tell([&] { return protocol::publish_updates(items, lifetime); });
}

Result<> Session::remove(std::span<const db::Item> items) {
  return items.empty() ? Result<>{} : impl_->tell([&] { return protocol::publish_deletes(items); });
}

Result<> Session::notify(std::span<const db::Item> items) {
  return items.empty() ? Result<>{} : impl_->tell([&] { return protocol::publish_notices(items); });
}

Result<> Session::purge() {
  return impl_->tell([this] { return protocol::purge_publisher(publisher_id()); });
}

Result<> Session::mark(const Marker& marker, const db::NodeId& root) {
  return publish(std::array{protocol::marker_item(marker, root)});
}

Result<> Session::withdraw_marker(const db::NodeId& root) {
  return remove(std::array{protocol::marker_item({}, root)});
}

Result<std::optional<Marker>> Session::marker(const db::NodeId& root) { return impl_->marker(root); }

Result<Entries> Session::search(const Query& query) {
  return impl_->ask([&] { return protocol::search(query); });
}

Result<> Session::subscribe(const std::string& name, const Query& query) {
  return impl_->tell([&] { return protocol::subscribe(name, query); });
}

Result<> Session::unsubscribe(const std::string& name) {
  return impl_->tell([&] { return protocol::unsubscribe(name); });
}

Result<Entries> Session::poll(std::chrono::milliseconds wait) { return impl_->poll(wait); }
Result<> Session::renew() { return impl_->tell(protocol::renew_session); }
Result<> Session::end() { return impl_->tell(protocol::end_session); }

}  // namespace ifmap_v1
