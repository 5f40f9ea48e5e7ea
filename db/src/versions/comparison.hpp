#pragma once

#include <algorithm>
#include <vector>

#include "db/internal/pinned.hpp"
#include "db/src/store/store.hpp"

namespace ifmap_v1::db {

/// One of the two versions that are compared.
struct Side {
  const Store* store;
  const std::vector<Slot>* slots;  ///< Those to look at, sorted. They may be empty, or hold local items.
  /// Whether the items in the other slots count too. They must then be the same on both sides.
  bool is_whole;

  [[nodiscard]] bool has(Slot item) const {
    return store->has_remote_item(item) && (is_whole || std::ranges::binary_search(*slots, item));
  }
};

Pinned::Delta compare(const Side& before, const Side& after);

}  // namespace ifmap_v1::db
