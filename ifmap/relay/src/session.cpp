#include "ifmap/relay/src/session.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/escape.hpp"
#include "ifmap/relay/src/markup.hpp"

namespace ifmap_v1::relay {
namespace {

constexpr std::size_t most_subscriptions = 16;

}  // namespace

Session::Session(const Caller& opener, std::optional<std::uint64_t> max_poll_size, const EditionPtr& latest,
                 Jobs& jobs)
    : user_{opener.user.value()},
      address_{opener.peer().address()},
      max_poll_size_{max_poll_size},
      latest_{&latest},
      jobs_{&jobs} {}

void Session::subscribe(const Request& request) {
  std::map<std::string, Subscription> wanted = subscriptions_;
  for (const auto& [name, search] : request.subscriptions) {
    if (search) {
      wanted[name] = {*search};
    } else if (wanted.erase(name) == 0) {
      throw Refusal{"Failure", "there is no subscription named '" + name + "'"};
    }
  }
  if (wanted.size() > most_subscriptions)
    throw Refusal{"Failure", fmt::format("a session may have {} subscriptions", most_subscriptions)};
  subscriptions_ = std::move(wanted);
  if (reader_ == nullptr) under_way_.clear();  // They were planned for the old ones.
  on_edition();
}

void Session::poll(Caller& caller) {
  if (poller_ != nullptr) {
    failure_ = "it sent a second poll while one was held";
    throw Refusal{"InvalidSessionID", "the session is ended, because " + failure_};
  }
  poller_ = &caller;
  keeps_its_connection_ = std::exchange(last_poller_, caller.weak_from_this()).lock().get() == &caller;
  serve();
}

void Session::on_edition() {
  if (!waiting_since_) waiting_since_ = Clock::now();
  serve();
}

void Session::serve() {
  while (poller_ != nullptr && reader_ == nullptr) {
    if (under_way_.empty()) start_jobs();
    if (under_way_.empty()) return on_delivered();
    if (!std::ranges::all_of(under_way_, &Job::is_done)) return;
    try {
      if (Parts results = take_results(); !results.empty()) return send(std::move(results));
      on_delivered();
    } catch (const Refusal& refusal) {
      failure_ = refusal.what();
      std::exchange(poller_, nullptr)->answer("<pollResult>" + error_result(refusal) + "</pollResult>");
    }
  }
}

void Session::start_jobs() {
  for (const auto& [name, subscription] : subscriptions_) {
    if (subscription.known != *latest_)
      under_way_.push_back(jobs_->start({subscription.known, *latest_, subscription.search, name}));
  }
  changes_under_way_ = (*latest_)->changes;
  under_way_since_ = earliest(under_way_since_, std::exchange(waiting_since_, {}));
}

Parts Session::take_results() {
  Parts results;
  std::uint64_t size = 0;
  for (const JobPtr& job : under_way_) {
    const std::shared_ptr<const Results>& own = checked_results(*job);
    size += own->size;
    if (own->size > 0) results.push_back(own);
    subscriptions_.at(job->order.name).known = job->order.latest;
  }
  if (max_poll_size_ && size > *max_poll_size_) {
    throw Refusal{"PollResultsTooBig",
                  fmt::format("the results have {} bytes, which is over its max-poll-result-size", size)};
  }
  return results;
}

void Session::send(Parts results) {
  results.push_front(as_results("<pollResult>"));
  results.push_back(as_results("</pollResult>"));
  reader_ = std::exchange(poller_, nullptr);
  reader_->answer(std::move(results), [weak = weak_from_this()] {
    const std::shared_ptr<Session> self = weak.lock();
    if (!self) return;
    self->reader_ = nullptr;
    self->note_request();
    self->on_delivered();
    self->serve();
  });
}

void Session::on_delivered() {
  under_way_.clear();
  changes_delivered_ = changes_under_way_;
  under_way_since_.reset();
}

void Session::end() {
  if (poller_ != nullptr) std::exchange(poller_, nullptr)->answer("<endSessionResult/>");
}

const Edition& Session::edition() const {
  if (under_way_.empty()) {
    const bool has_been_sent_one = has_subscriptions() && subscriptions_.begin()->second.known;
    return has_been_sent_one ? *subscriptions_.begin()->second.known : **latest_;
  }
  const Order& order = under_way_.front()->order;
  return order.known ? *order.known : *order.latest;
}

std::string Session::name() const { return user_.empty() ? address_ : printable(user_) + " at " + address_; }

/// A reply that has been written may not have been read. Some clients close their connection after each
/// reply. One that keeps it from poll to poll closes it only when something has gone wrong.
bool Session::polls_on(const Caller& caller) const {
  return &caller == poller_ || &caller == reader_ ||
         (keeps_its_connection_ && &caller == last_poller_.lock().get());
}

bool Session::has_been_idle_for(Duration time, TimePoint now) const {
  return poller_ == nullptr && reader_ == nullptr && now - last_active_ >= time;
}

SubscriberStatus Session::status(TimePoint now) const {
  const Edition& latest = **latest_;
  const TimePoint behind_since = earliest(under_way_since_, waiting_since_).value_or(now);
  return {.user = user_,
          .address = address_,
          .since = since_,
          .is_polling = poller_ != nullptr || reader_ != nullptr,
          .backlog = changes_delivered_ ? latest.changes - *changes_delivered_ : latest.graph.items(),
          .unsent_bytes = reader_ != nullptr ? reader_->unsent_bytes() : 0,
          .lag = std::chrono::ceil<std::chrono::milliseconds>(now - behind_since)};
}

}  // namespace ifmap_v1::relay
