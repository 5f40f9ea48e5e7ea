#pragma once

#include <stdexcept>
#include <string>

#include "ifmap/limits.hpp"

namespace ifmap_v1::protocol {

/// Such as "an item is over the limit max-item-size (1000)".
inline std::string over_limit(const std::string& what, const std::string& name, std::uint64_t limit) {
  return what + " over the limit " + name + " (" + std::to_string(limit) + ")";
}

/// Values are written and compared by recursion, and this much of it fits any thread's stack.
inline constexpr std::size_t deepest_nesting = 1000;

inline Limits checked_limits(const Limits& limits) {
  if (limits.max_nesting_depth > deepest_nesting)
    throw std::invalid_argument{"max-nesting-depth must be at most 1000"};
  if (limits.max_item_size > (1U << 30U)) throw std::invalid_argument{"max-item-size must be at most 1 GiB"};
  if (limits.max_item_size == 0 || limits.max_bag_values == 0 || limits.max_header_size == 0 ||
      limits.max_reply_size == 0 || limits.max_stage_memory == 0)
    throw std::invalid_argument{"a limit must be above zero"};
  return limits;
}

}  // namespace ifmap_v1::protocol
