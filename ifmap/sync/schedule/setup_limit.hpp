#pragma once

#include <algorithm>

#include "base/time.hpp"

namespace ifmap_v1::sync {

/// How long a server may take over a step of logging in and subscribing.
///
/// irond goes on walking the graph for a subscriber that has given up. With a fixed limit, a server that
/// needs longer would never be synced with, and would be kept busy by the retries.
class SetupLimit {
 public:
  explicit SetupLimit(Duration usual) : usual_{usual}, present_{usual} {}

  [[nodiscard]] Duration get() const { return present_; }
  void lengthen() { present_ = std::max(usual_, std::min<Duration>(2 * present_, std::chrono::minutes{15})); }
  /// `time` is from the start of a session to the end of its snapshot.
  void on_set_up(Duration time) {
    if (time < usual_) present_ = usual_;
  }

 private:
  Duration usual_;
  Duration present_;
};

}  // namespace ifmap_v1::sync
