#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>

#include "base/time.hpp"

namespace ifmap_v1::sync {

/// The largest size that the graph has had within a window of time. A window of zero keeps none.
class RecentPeak {
 public:
  explicit RecentPeak(Duration window) : window_{window} {}

  [[nodiscard]] std::size_t at(TimePoint now) const {
    const auto current = std::ranges::find_if(peaks_, [&](const Peak& peak) { return now < peak.ends; });
    return current == peaks_.end() ? 0 : current->size;
  }

  /// The graph has had this size until now.
  void add(std::size_t size, TimePoint now) {
    if (window_ == Duration::zero()) return;
    while (!peaks_.empty() && peaks_.front().ends <= now) peaks_.pop_front();
    while (!peaks_.empty() && peaks_.back().size <= size) peaks_.pop_back();
    // Bounds the memory, however many commits there are. A size is kept for up to a hundredth too long.
    if (peaks_.empty() || peaks_.back().ends < now + window_)
      peaks_.push_back({now + window_ + (window_ / 100), size});
  }

  /// For deletes that had proof, and so are no loss.
  void lower_by(std::size_t deletes) {
    for (Peak& peak : peaks_) peak.size -= std::min(deletes, peak.size);
  }
  void clear() { peaks_.clear(); }

 private:
  struct Peak {
    TimePoint ends;
    std::size_t size;
  };

  Duration window_;
  std::deque<Peak> peaks_;  ///< Each is smaller and later than the one before.
};

}  // namespace ifmap_v1::sync
