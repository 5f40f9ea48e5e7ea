#pragma once

#include <algorithm>
#include <chrono>

#include "base/time.hpp"

namespace ifmap_v1::sync {

/// Paces commits that find views open. Waiting for readers blocks the I/O thread, so each wait is short and
/// is followed by a longer rest, in which the sessions go on.
class CommitPace {
 public:
  [[nodiscard]] std::chrono::milliseconds patience() const { return patience_; }
  [[nodiscard]] TimePoint not_before() const { return not_before_; }
  /// Whether it has gone on for long enough to show in the status.
  [[nodiscard]] bool is_stuck() const { return patience_ == longest; }

  void succeeded() { *this = {}; }
  void failed(TimePoint now) {
    not_before_ = now + (3 * patience_);
    patience_ = std::min(2 * patience_, longest);
  }

 private:
  static constexpr std::chrono::milliseconds longest{160};

  std::chrono::milliseconds patience_{10};
  TimePoint not_before_ = TimePoint::min();
};

}  // namespace ifmap_v1::sync
