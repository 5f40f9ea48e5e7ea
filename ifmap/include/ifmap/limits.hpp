#pragma once

#include <cstddef>
#include <cstdint>

#include "ifmap/namespace.hpp"

namespace ifmap_v1 {

/// What a broken server can cost. Past one of these its session ends, with the limit's name in the cause; the
/// graph stays, and another server is tried. Sizes are bytes.
struct Limits {
  /// Of one `resultItem`: as it is sent, and with its names and namespaces spelled out for each value.
  std::size_t max_item_size = std::size_t{64} << 20U;
  /// Of elements in one value. At most 1000.
  std::size_t max_nesting_depth = 200;
  /// The values of one multiValue item.
  std::size_t max_bag_values = 10'000;
  /// Of the HTTP headers of a reply, and of the header or trailer of a chunk.
  std::uint32_t max_header_size = 64U << 10U;
  /// This is what ends an endless reply that takes no memory.
  std::uint64_t max_reply_size = std::uint64_t{8} << 30U;
  /// Of what one session has received and could not commit yet.
  std::size_t max_stage_memory = std::size_t{2} << 30U;
};

}  // namespace ifmap_v1
