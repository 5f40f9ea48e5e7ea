#pragma once

#include <cstddef>
#include <deque>

#include "base/time.hpp"

namespace ifmap_v1::sync {

/// Adds up the deletes that were committed within a window of time. A window of zero keeps none.
class RecentDeletes {
 public:
  explicit RecentDeletes(Duration window) : window_{window} {}

  /// `time` is no earlier than the last add().
  [[nodiscard]] std::size_t count_at(TimePoint time) const {
    std::size_t count = 0;
    for (const Slice& slice : slices_) count += has_passed(slice, time) ? 0 : slice.deletes;
    return count;
  }

  void add(std::size_t deletes, TimePoint now) {
    if (deletes == 0 || window_ == Duration::zero()) return;
    while (!slices_.empty() && has_passed(slices_.front(), now)) slices_.pop_front();
    if (slices_.empty() || now >= slices_.back().end)
      slices_.push_back({now + (window_ / slices_in_a_window)});
    slices_.back().deletes += deletes;
  }

  void clear() { slices_.clear(); }

 private:
  /// Bounds the memory, however many commits there are. A delete is kept for up to one slice too long.
  static constexpr int slices_in_a_window = 100;

  struct Slice {
    TimePoint end;
    std::size_t deletes = 0;
  };

  [[nodiscard]] bool has_passed(const Slice& slice, TimePoint time) const {
    return slice.end + window_ <= time;
  }

  Duration window_;
  std::deque<Slice> slices_;
};

}  // namespace ifmap_v1::sync
