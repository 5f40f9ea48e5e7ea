#pragma once

#include <chrono>

#include "ifmap/snapshot.hpp"

namespace ifmap_v1::cli {

/// One line on standard error, if that is a terminal. It is gone when the bar is.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  /// Empty if there is no terminal to draw on.
  OnProgress listener();
  /// Makes room for a line of the log.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;
  void draw(const Progress& progress);

  bool is_wanted_;
  bool is_drawn_ = false;
  Clock::time_point started_ = Clock::now();
  Clock::time_point drawn_at_;
  std::uint64_t last_bytes_ = 0;
};

}  // namespace ifmap_v1::cli
