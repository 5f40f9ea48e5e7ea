#pragma once

#include <cstdint>

#include "ifmap/namespace.hpp"

namespace ifmap_v1::sync {

/// What a session is to the graph.
///
/// The source *will do* while it is listed and working: synced, or waiting for a marker that was withdrawn a
/// moment ago. The other roles follow from that.
enum class Role : std::uint8_t {
  /// It is judged by the gate, and a commit makes it the source. Contenders are opened while no source will
  /// do, and to a server that is ahead of the source. Once they are not needed, one becomes the standby, if
  /// one is wanted, and the rest are closed.
  contender,
  /// The graph last came from it, so there is at most one. Unless it fails, or is neither listed nor working,
  /// it stays until another session has committed. It is then closed, or becomes the standby.
  source,
  /// It follows the graph beside a source that will do, and changes nothing. There is at most one. It becomes
  /// a contender when the source will no longer do or has fallen behind it, and its waits begin only then.
  standby,
};

}  // namespace ifmap_v1::sync
