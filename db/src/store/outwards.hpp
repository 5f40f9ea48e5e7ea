#pragma once

#include <functional>
#include <span>
#include <vector>

#include "db/src/store/store.hpp"

namespace ifmap_v1::db {

/// Sorts items so that each is at an anchor, or at the far end of a link before it. A node's properties come
/// straight after the link that leads to it. Items that no anchor leads to come last.
///
/// The cost follows the number of items, whatever else their nodes have.
std::vector<Slot> in_outward_order(const Store& store, std::span<const Slot> items,
                                   const std::function<bool(Slot node)>& is_anchor);

}  // namespace ifmap_v1::db
