#include "ifmap/sync/evidence/listening_clock.hpp"

#include <algorithm>
#include <utility>

namespace ifmap_v1::sync {
namespace {

using namespace std::chrono_literals;

/// A probe or an answer that is later than this shows that its sender was not attending.
constexpr Duration tolerated_delay = 1s;
/// How long a server may take to answer a poll when it has something to say.
constexpr Duration poll_reaction = 1s;
/// Even a short wait is watched by this many probes.
constexpr int probes_in_a_wait = 10;
/// Much faster than the tolerated delay, they would show nothing more.
constexpr Duration fastest_pace = 200ms;

Duration pace_for(const Policy& policy) {
  const Duration shortest_wait =
      std::min(policy.quiet_period, policy.hold_time.value_or(policy.quiet_period));
  return std::min(policy.probe_interval, std::max(shortest_wait / probes_in_a_wait, fastest_pace));
}

}  // namespace

ListeningClock::ListeningClock(const Policy& policy, TimePoint now)
    : pace_{pace_for(policy)}, counted_at_{now}, polled_at_{now} {}

void ListeningClock::on_reply_end(TimePoint now) {
  // A reply brings all that the server had when it was polled, and the next poll follows it at once.
  if (unread_ && polled_at_ >= unread_->at) proven_ = Proof{std::exchange(unread_, {})->reading, now};
  polled_at_ = now;
}

void ListeningClock::on_answer(const ProbeAnswer& answer, TimePoint now) {
  const TimePoint sent_at = std::max(answer.sent_at, counted_at_);
  const Duration idle = sent_at - std::exchange(counted_at_, now);
  const bool was_listening = idle <= pace_ + tolerated_delay;
  const bool is_on_time = was_listening && now - sent_at <= tolerated_delay;
  const bool has_just_woken = std::exchange(was_on_time_, is_on_time) && !is_on_time;
  if (!was_listening) return unread_.reset();

  // A late answer vouches only for the time before the last one, so a server that is always late still
  // counts.
  alive_until_ = is_on_time ? counted_ + idle : counted_;
  counted_ += is_on_time ? idle + (now - sent_at) : idle;
  if (has_just_woken) return unread_.reset();  // It gets until the next probe to go on with its refill.

  const bool has_nothing_to_say =
      !answer.has_unread && answer.sent_at - polled_at_ >= std::min(pace_, poll_reaction);
  if (has_nothing_to_say) {
    proven_ = {alive_until_, now};
    unread_.reset();
  } else if (!unread_) {
    unread_ = {alive_until_, answer.sent_at};
  }
}

Duration ListeningClock::reading(TimePoint now) const {
  return counted_ + std::min(now - counted_at_, pace_ + tolerated_delay);
}

bool ListeningClock::has_reached(Duration reading, TimePoint now) const {
  return proven_ && proven_->reading >= reading && now - proven_->at <= pace_ + tolerated_delay;
}

TimePoint ListeningClock::expected(Duration reading, TimePoint now) const {
  return now + std::max(reading - this->reading(now), Duration::zero());
}

TimePoint ListeningClock::probe_due(std::optional<Duration> wait_ends) const {
  if (!wait_ends || !was_on_time_) return counted_at_ + pace_;
  // Past the deadline only the poll is in doubt, and it has soon been idle for long enough.
  const Duration rest = alive_until_ < *wait_ends ? *wait_ends - counted_ : poll_reaction;
  return counted_at_ + std::min(pace_, rest);
}

}  // namespace ifmap_v1::sync
