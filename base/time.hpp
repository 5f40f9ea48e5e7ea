#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <sstream>
#include <string>

namespace ifmap_v1 {

// Decisions never read the clock: their caller passes the time, which in tests is virtual.
using Clock = std::chrono::steady_clock;
using TimePoint = Clock::time_point;
using Duration = Clock::duration;

/// When something is next due, if ever.
using Deadline = std::optional<TimePoint>;

inline Deadline earliest(Deadline a, Deadline b) {
  if (a && b) return std::min(*a, *b);
  return a ? a : b;
}

/// For messages: "30 s", "0.25 s".
inline std::string in_seconds(Duration duration) {
  std::ostringstream text;
  text << std::chrono::duration<double>{duration}.count() << " s";
  return text.str();
}

}  // namespace ifmap_v1
