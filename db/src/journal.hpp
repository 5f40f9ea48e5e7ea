#pragma once

#include <map>
#include <optional>
#include <vector>

#include "db/src/selection.hpp"
#include "db/src/store.hpp"

namespace ifmap_v1::db {

/// Turns the writes of one edit into changes. It copies only what is selected.
class Journal {
 public:
  struct Record {
    Change change;
    Slot slot;                                   ///< That the node or link has, or had.
    std::array<Slot, 2> ends{no_slot, no_slot};  ///< Of a link, in the order of its id.
  };

  Journal(const Store& store, const Selection& selection) : store_{&store}, selection_{&selection} {}

  /// Call it before an item is put or erased.
  void before_writing(const ItemKey& key);
  /// And for a link that is wanted, this while it exists: after a put, or before an erase. No link is given
  /// two values in one edit.
  [[nodiscard]] bool wants_link(const ItemKey& key) const {
    return key.peer && selection_->has_link(key.name);
  }
  void note_link(Slot link, std::vector<Metadata> before, std::vector<Metadata> after);
  /// Call it after the last write. The journal is then empty again.
  std::vector<Record> finish();

 private:
  struct State {
    Slot slot = no_slot;  ///< no_slot if it does not exist.
    std::vector<Metadata> properties = {};
  };

  [[nodiscard]] State state_of(const NodeId& id) const;

  const Store* store_;
  const Selection* selection_;
  std::map<NodeId, State> nodes_;
  std::vector<Record> records_;
};

// A node or a link of the store, as an addition.
NodeChange node_added(const Store& store, Slot node);
LinkChange link_added(const Store& store, Slot link);
/// Everything selected in `store`, as additions.
Changes contents(const Store& store, const Selection& selection);

}  // namespace ifmap_v1::db
