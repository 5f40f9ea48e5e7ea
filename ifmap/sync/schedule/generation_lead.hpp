#pragma once

#include <optional>

#include "base/time.hpp"
#include "ifmap/sync/evidence/position.hpp"

namespace ifmap_v1::sync {

/// Measures for how long one server has been ahead of another, by their generations.
///
/// The time runs until the follower has reached where the leader was when it began. So with a batch every
/// 50 ms and a follower that is 200 ms late, the lead is never older than that, though it never ends.
class GenerationLead {
 public:
  void observe(const std::optional<Marker>& leader, const std::optional<Marker>& follower, TimePoint now) {
    if (!is_ahead(goal_, follower)) goal_.reset();
    if (goal_ || !is_ahead(leader, follower)) return;
    goal_ = leader;
    since_ = now;
  }

  [[nodiscard]] std::optional<TimePoint> since() const { return goal_ ? Deadline{since_} : std::nullopt; }

 private:
  std::optional<Marker> goal_;
  TimePoint since_;
};

/// How long the source's generation may stand still before the other servers are asked for theirs...
inline constexpr std::chrono::seconds idle_time{60};
/// ...and how long it then has to catch up.
inline constexpr std::chrono::seconds lag_grace{30};

}  // namespace ifmap_v1::sync
