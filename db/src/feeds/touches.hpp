#pragma once

#include <cstdint>
#include <vector>

#include "db/src/store/store.hpp"

namespace ifmap_v1::db {

/// Says that something may differ between two versions. It copies no name and no value: a feed reads those
/// from the versions, on its own thread, when its turn comes.
struct Touch {
  enum class Kind : std::uint8_t { node, link, property };

  Kind kind = Kind::node;
  // Whether what the slot holds is in the graph, or in the subgraph, in each version.
  bool was_in = false;
  bool is_in = false;
  /// The slot was emptied between the versions. So it may have been reused for something else, and what it
  /// held may have come back in another slot.
  bool went = false;
  Slot slot = no_slot;
  std::uint32_t arrival = 0;  ///< Lets merge() keep their order without allocating.

  [[nodiscard]] std::pair<Kind, Slot> place() const { return {kind, slot}; }
};

using Touches = std::vector<Touch>;

/// For one edit.
inline Touch touch(Touch::Kind kind, Slot slot, bool was_in, bool is_in) {
  return {kind, was_in, is_in, !is_in, slot};
}

/// Those of an edit that has written these items. A node is touched if it came, went or had a property
/// written.
Touches touches_of(std::vector<Slot> items, const Store& before, const Store& after);
/// Every node and link.
Touches all_as_added(const Store& store);

/// Sorts the touches of successive edits by place, and leaves one for each place. What has come and gone
/// again is dropped.
void merge(Touches& touches) noexcept;

}  // namespace ifmap_v1::db
