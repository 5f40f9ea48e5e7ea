#pragma once

#include <algorithm>
#include <cstddef>

#include "ifmap/sync/policy.hpp"

namespace ifmap_v1::sync {

/// Guesses from timing alone whether a server is still being refilled. Only quiet mode goes by it.
///
/// Only signs of a refill restart its waits: growth, if there is no graph to compare with, and otherwise the
/// return of an item that was missing. Edits and churn are not such signs, so they never postpone anything.
/// Its times are readings of a ListeningClock that began with it.
class Silence {
 public:
  /// The server as of a whole reply.
  struct Sample {
    std::size_t size = 0;
    std::size_t awaited = 0;
  };

  Silence(Sample sample, bool is_refilling)
      : awaited_{sample.awaited}, is_refilling_{is_refilling}, slow_{sample.size}, fast_{slow_} {}

  void observe(Sample sample, Duration now) {
    if (sample.awaited < awaited_) {
      last_return_ = now;
      is_refilling_ = true;
    }
    awaited_ = sample.awaited;
    slow_.follow(sample.size, 1, now);
    fast_.follow(sample.size, 5, now);
  }

  /// When it will have stopped growing. A graph that grows for ever must be taken at some point, so after a
  /// refill period more growth is tolerated.
  [[nodiscard]] Duration steady_at(const Policy& policy) const {
    return std::min(slow_.since + policy.quiet_period,
                    std::max(fast_.since + policy.quiet_period, policy.refill_period));
  }

  /// When what is still awaited can be given up. A refill has long silences, while it writes objects that are
  /// not reachable yet, so one that has shown itself gets much longer.
  [[nodiscard]] Duration given_up_at(const Policy& policy) const {
    return last_return_ + (is_refilling_ ? policy.refill_period : policy.quiet_period);
  }

  [[nodiscard]] Duration last_return() const { return last_return_; }
  [[nodiscard]] bool is_refilling() const { return is_refilling_; }

 private:
  struct Plateau {
    std::size_t size;
    Duration since = {};

    void follow(std::size_t current, std::size_t percent, Duration now) {
      const bool has_grown = current > size && current * 100 >= size * (100 + percent);
      // Or the refill after a purge would not count as growth.
      const bool has_collapsed = current < size / 2;
      if (has_grown || has_collapsed) *this = {current, now};
    }
  };

  Duration last_return_{};
  std::size_t awaited_;
  bool is_refilling_;
  Plateau slow_;
  Plateau fast_;
};

}  // namespace ifmap_v1::sync
