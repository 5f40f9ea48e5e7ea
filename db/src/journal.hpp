#pragma once

#include <map>
#include <optional>
#include <vector>

#include "db/src/selection.hpp"
#include "db/src/store.hpp"

namespace ifmap::db {

/// Turns the writes of one commit into Changes. It copies only what is selected.
class Journal {
 public:
  Journal(const Store& store, const Selection& selection) : store_{&store}, selection_{&selection} {}

  /// Call it once for each item, before the item is put or erased.
  void before_writing(const ItemKey& key);
  /// Call it after the last write.
  Changes finish();

 private:
  void remember(NodeKey key, Slot node);

  const Store* store_;
  const Selection* selection_;
  std::map<NodeId, std::optional<std::vector<Metadata>>> nodes_before_;  ///< Empty if it did not exist.
  std::vector<LinkChange> links_;
};

/// Everything selected in `store`, as additions.
Changes contents(const Store& store, const Selection& selection);

}  // namespace ifmap::db
