#pragma once

#include <optional>
#include <utility>

#include "ifmap/protocol/replica.hpp"
#include "ifmap/sync/evidence/changes_since_marker.hpp"

namespace ifmap_v1::sync {

/// Tells what a server was sent before its marker from what it was sent after it: live entries by their
/// order, and those of the snapshot, whose order says nothing, by their timestamps.
class ChangeTracker {
 public:
  /// Applies the entry to the replica, and notes what that did.
  void apply(const Entry& entry, protocol::Replica& replica);
  /// Only the first call counts.
  void end_snapshot(const protocol::Replica& replica);

  /// Another session has replaced the graph, so what was found against the old one says nothing.
  void on_new_graph(const db::SyncStage& stage);

  /// The changes since the marker that have not been taken yet.
  ChangesSinceMarker take() { return std::exchange(changes_, ChangesSinceMarker{}); }
  /// Whether the stage would add or change items that the server has had since before its marker.
  [[nodiscard]] bool brings_older_items(const db::SyncStage& stage) const;

 private:
  void apply_found(const Entry& entry, protocol::Replica& replica);
  void apply_marker(const Entry& entry, protocol::Replica& replica);

  ChangesSinceMarker changes_;
  bool differed_at_marker_ = false;

  bool is_in_snapshot_ = true;
  std::optional<Timestamp> newest_item_;
  Timestamp oldest_difference_ = Timestamp::max();
};

}  // namespace ifmap_v1::sync
