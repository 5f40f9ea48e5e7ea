#pragma once

#include <optional>
#include <utility>

#include "ifmap/src/sync/changes_since_marker.hpp"
#include "ifmap/src/sync/replica.hpp"

namespace ifmap::sync {

/// Tells what a server was sent before its marker from what it was sent after it: live entries by their
/// order, and those of the snapshot, whose order says nothing, by their timestamps.
class ChangeTracker {
 public:
  /// Applies the entry to the replica, and notes what that did.
  void apply(const Entry& entry, Replica& replica);
  /// Only the first call counts.
  void end_snapshot(const Replica& replica);

  /// The changes since the marker that have not been taken yet.
  ChangesSinceMarker take() { return std::exchange(changes_, ChangesSinceMarker{}); }
  /// Whether the stage would add or change items that the server has had since before its marker.
  [[nodiscard]] bool brings_older_items(const db::Stage& stage) const;

 private:
  void apply_found(const Entry& entry, Replica& replica);
  void apply_marker(const Entry& entry, Replica& replica);

  ChangesSinceMarker changes_;
  bool differed_at_marker_ = false;

  bool is_in_snapshot_ = true;
  std::optional<Timestamp> newest_item_;
  Timestamp oldest_difference_ = Timestamp::max();
};

}  // namespace ifmap::sync
