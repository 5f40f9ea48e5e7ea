#pragma once

#include <cstdint>

#include "ifmap/namespace.hpp"

namespace ifmap_v1::sync {

/// What a session is to the graph.
enum class Role : std::uint8_t {
  /// The graph does not come from it. Every session starts as one, and its first commit makes it the source.
  /// It is closed when another session commits.
  contender,
  /// The graph last came from it, so there is at most one. While it is synced there is no other session. If
  /// it has to wait, contenders are opened beside it, and it is closed when one of them commits.
  source,
};

}  // namespace ifmap_v1::sync
