#include "ifmap/sync/evidence/change_tracker.hpp"

#include <algorithm>

#include "ifmap/sync/evidence/position.hpp"

namespace ifmap_v1::sync {
namespace {

std::size_t additions_and_edits(const db::SyncStage& stage) {
  const db::Difference difference = stage.difference();
  return difference.added + difference.changed;
}

}  // namespace

void ChangeTracker::apply(const Entry& entry, protocol::Replica& replica) {
  if (entry.kind == EntryKind::notified) return;
  if (entry.kind == EntryKind::found && is_in_snapshot_) return apply_found(entry, replica);
  end_snapshot(replica);
  if (protocol::is_marker(entry.item.metadata)) return apply_marker(entry, replica);
  replica.apply(entry);
  if (replica.marker.last().generation) changes_.add(entry.item);
}

void ChangeTracker::apply_found(const Entry& entry, protocol::Replica& replica) {
  const std::size_t before = additions_and_edits(replica.stage);
  replica.apply(entry);
  if (protocol::is_marker(entry.item.metadata)) return;
  newest_item_ = std::max(newest_item_, entry.timestamp);
  if (additions_and_edits(replica.stage) > before)
    oldest_difference_ = std::min(oldest_difference_, entry.timestamp.value_or(Timestamp::min()));
}

void ChangeTracker::apply_marker(const Entry& entry, protocol::Replica& replica) {
  const Marker before = replica.marker.last();
  replica.apply(entry);
  differed_at_marker_ = additions_and_edits(replica.stage) > 0;
  // Setting the same generation again announces nothing.
  if (!has_same_generation(replica.marker.last(), before)) changes_ = ChangesSinceMarker{};
}

void ChangeTracker::end_snapshot(const protocol::Replica& replica) {
  if (!std::exchange(is_in_snapshot_, false)) return;
  using Knowledge = ChangesSinceMarker::Knowledge;
  // Some servers stamp whole seconds, so an item with the marker's own timestamp may be on either side of it.
  const Timestamp marked_at = replica.marker.marked_at().value_or(Timestamp::min());
  changes_ = ChangesSinceMarker{newest_item_ < marked_at ? Knowledge::all_but_deletes : Knowledge::none};
  differed_at_marker_ = oldest_difference_ <= marked_at;
}

void ChangeTracker::on_new_graph(const db::SyncStage& stage) {
  differed_at_marker_ = additions_and_edits(stage) > 0;
  oldest_difference_ = differed_at_marker_ ? Timestamp::min() : Timestamp::max();
}

bool ChangeTracker::brings_older_items(const db::SyncStage& stage) const {
  return differed_at_marker_ && additions_and_edits(stage) > 0;
}

}  // namespace ifmap_v1::sync
