#pragma once

#include <optional>
#include <string>
#include <utility>

#include "ifmap/entry.hpp"
#include "ifmap/marker.hpp"
#include "ifmap/sync/evidence/changes_since_marker.hpp"

namespace ifmap_v1::sync {

inline bool has_same_generation(const Marker& one, const Marker& other) {
  return one.database == other.database && one.generation == other.generation;
}

/// Where a graph stands in its database's history: at a marker, and some changes past it.
struct Position {
  Marker marker;
  ChangesSinceMarker changes{ChangesSinceMarker::Knowledge::none};
  /// Whose graph it is. While a server shows the very same marker it can only have moved on.
  std::string server = {};
  std::optional<Timestamp> marked_at = {};

  /// Within one generation the changes add up.
  void continue_from(Position earlier) {
    if (!has_same_generation(earlier.marker, marker)) return;
    earlier.changes.add(changes);
    changes = std::move(earlier.changes);
  }
};

/// Only generations of one database can be compared.
inline bool is_ahead(const std::optional<Marker>& one, const std::optional<Marker>& other) {
  return one && other && other->generation && one->database == other->database &&
         one->generation > other->generation;
}

}  // namespace ifmap_v1::sync
