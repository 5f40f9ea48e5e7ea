#pragma once

#include <span>

#include <boost/container/small_vector.hpp>

#include "db/internal/sync_stage.hpp"
#include "ifmap/protocol/marker_item.hpp"
#include "ifmap/protocol/marker_watch.hpp"

namespace ifmap_v1::protocol {

/// What one source has said so far: its graph in a stage, and its marker beside it.
struct Replica {
  Replica(db::Graph& graph, db::NodeId root, const std::optional<MarkerWatch::Look>& last_look = {})
      : stage{graph}, marker{std::move(root), last_look} {
    marker.rely_on_digests();
  }

  void apply(const Entry& entry) {
    marker.observe(entry);
    if (entry.kind == EntryKind::notified || is_marker(entry.item.metadata)) return;
    if (entry.kind == EntryKind::deleted) {
      stage.remove(entry.item);
    } else {
      stage.update(entry.item);
    }
  }

  /// Only for speed.
  void expect(std::span<const Entry> entries) const {
    boost::container::small_vector<const db::Item*, 32> items;
    for (const Entry& entry : entries) items.push_back(&entry.item);
    stage.expect({items.data(), items.size()});
  }

  /// What a server holds just after a restart or a purge.
  [[nodiscard]] bool is_bare_root() const { return !stage.has_links(marker.root()); }

  /// Nothing unless it has a marker with a digest.
  [[nodiscard]] std::optional<db::Digest> promised_digest() const {
    return marker.standing() == MarkerWatch::Standing::valid ? marker.last().digest : std::nullopt;
  }

  db::SyncStage stage;
  MarkerWatch marker;
};

}  // namespace ifmap_v1::protocol
