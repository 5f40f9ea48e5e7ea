#include "base/time.hpp"

#include <stdexcept>

#include <fmt/chrono.h>

namespace ifmap_v1 {

Duration checked_time(std::chrono::milliseconds time, std::string_view name) {
  // The upper limit keeps sums of times far from overflow.
  if (time.count() > 0 && time <= std::chrono::years{10}) return time;
  throw std::invalid_argument{fmt::format("the {} must be above zero, and at most ten years", name)};
}

std::string in_seconds(Duration duration) {
  return fmt::format("{:g} s", std::chrono::duration<double>{duration}.count());
}

std::string in_utc(std::chrono::sys_time<std::chrono::milliseconds> time) {
  const std::chrono::sys_seconds whole = std::chrono::floor<std::chrono::seconds>(time);
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(whole.time_since_epoch().count()),
                     (time - whole).count());
}

}  // namespace ifmap_v1
