#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace ifmap_v1 {

// Decisions never read the clock: their caller passes the time, which in tests is virtual.
using Clock = std::chrono::steady_clock;
using TimePoint = Clock::time_point;
using Duration = Clock::duration;

/// When something is next due, if ever.
using Deadline = std::optional<TimePoint>;

inline bool has_come(Deadline deadline, TimePoint now) { return deadline && *deadline <= now; }

inline Deadline earliest(Deadline a, Deadline b) {
  if (a && b) return std::min(*a, *b);
  return a ? a : b;
}

/// For an option. Throws std::invalid_argument, with its name, unless it is above zero and at most ten years.
Duration checked_time(std::chrono::milliseconds time, std::string_view name);

/// For a wait. milliseconds::max() is a natural way to say "for ever", and would overflow the clock.
inline std::chrono::milliseconds without_overflow(std::chrono::milliseconds timeout) {
  return std::min<std::chrono::milliseconds>(timeout, std::chrono::years{100});
}

/// For messages: "30 s", "0.25 s".
std::string in_seconds(Duration duration);

/// Such as `2026-03-11T02:43:43.120Z`.
std::string in_utc(std::chrono::sys_time<std::chrono::milliseconds> time);
template <class Precision>
std::string in_utc(std::chrono::sys_time<Precision> time) {
  return in_utc(std::chrono::floor<std::chrono::milliseconds>(time));
}

}  // namespace ifmap_v1
