#pragma once

#include "base/backoff.hpp"

namespace ifmap_v1::publisher {

/// When a publisher may try a server again, and when it may repair one again.
class Pace {
 public:
  /// After this long without trouble, the delays start again from the first.
  static constexpr std::chrono::seconds calm_spell{60};

  Pace(Duration probe_interval, Random::result_type seed)
      : random_{seed},
        // Each delay may be half as long again, and these must stay within the probe interval.
        connections_{std::min(first_delay, probe_interval / 2), probe_interval * 2 / 3},
        read_backs_{std::min(first_delay, probe_interval / 2), longest_delay},
        repairs_{read_backs_} {}

  [[nodiscard]] TimePoint may_open_at() const { return may_open_at_; }
  void on_failure_to_subscribe(TimePoint now) { may_open_at_ = now + connections_.next(random_); }
  /// These delays get longer, because each new session costs the server a snapshot.
  void on_subscription_lost(bool starts_afresh, TimePoint now) {
    connections_.reset();
    if (starts_afresh) read_backs_.reset();
    may_open_at_ = now + read_backs_.next(random_);
  }

  /// Two publishers that undo each other's work must not do so at full speed.
  [[nodiscard]] TimePoint may_repair_at() const { return may_repair_at_; }
  void on_repair(TimePoint now) {
    if (now >= may_repair_at_ + calm_spell) repairs_.reset();
    may_repair_at_ = now + repairs_.next(random_);
  }

 private:
  static constexpr Duration first_delay = std::chrono::milliseconds{500};
  static constexpr Duration longest_delay = std::chrono::seconds{40};

  Random random_;
  Backoff connections_;
  Backoff read_backs_;
  Backoff repairs_;
  TimePoint may_open_at_;
  TimePoint may_repair_at_;
};

}  // namespace ifmap_v1::publisher
