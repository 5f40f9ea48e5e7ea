#pragma once

#include <cstddef>
#include <deque>

#include "base/time.hpp"

namespace ifmap_v1::sync {

/// Adds up the deletes that were committed within a window of time. A window of zero keeps none.
class RecentDeletes {
 public:
  explicit RecentDeletes(Duration window) : window_{window} {}

  [[nodiscard]] std::size_t count() const { return count_; }

  void add(std::size_t deletes, TimePoint now) {
    if (deletes == 0 || window_ == Duration::zero()) return;
    if (slices_.empty() || now >= slices_.back().end)
      slices_.push_back({now + (window_ / slices_in_a_window)});
    slices_.back().deletes += deletes;
    count_ += deletes;
  }

  void forget_old(TimePoint now) {
    for (; !slices_.empty() && slices_.front().end + window_ <= now; slices_.pop_front())
      count_ -= slices_.front().deletes;
  }

  void clear() { *this = RecentDeletes{window_}; }

 private:
  /// Bounds the memory, however many commits there are. A delete is kept for up to one slice too long.
  static constexpr int slices_in_a_window = 100;

  struct Slice {
    TimePoint end;
    std::size_t deletes = 0;
  };

  Duration window_;
  std::deque<Slice> slices_;
  std::size_t count_ = 0;
};

}  // namespace ifmap_v1::sync
