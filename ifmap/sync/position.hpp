#pragma once

#include <optional>
#include <string>

#include "ifmap/entry.hpp"
#include "ifmap/marker.hpp"
#include "ifmap/sync/changes_since_marker.hpp"

namespace ifmap_v1::sync {

/// Where a graph stands in its database's history: at a marker, and some changes past it.
struct Position {
  Marker marker;
  ChangesSinceMarker changes{ChangesSinceMarker::Knowledge::none};
  /// Whose graph it is. While a server shows the very same marker it can only have moved on.
  std::string server = {};
  std::optional<Timestamp> marked_at = {};
};

/// What a cache keeps beside the graph.
struct Provenance {
  std::optional<Marker> marker;  ///< That of the last commit.
  /// At the last generation that the graph has had, which commits without a marker may have followed.
  std::optional<Position> position;
};

}  // namespace ifmap_v1::sync
