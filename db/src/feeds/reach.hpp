#pragma once

#include <vector>

#include "db/internal/access.hpp"
#include "db/src/store/store.hpp"

// What a Reach means in a store.
namespace ifmap_v1::db {

/// Sorted by type and name.
inline std::vector<Slot> find_centres(const Store& store, const Centres& centres) {
  Slot node = centres.id ? store.find(key_of(*centres.id)) : no_slot;
  if (node != no_slot) return {node};
  if (centres.uuid) node = store.find(*centres.uuid);
  if (node != no_slot && (centres.uuid_type.empty() || store.node_key(node).type == centres.uuid_type))
    return {node};
  return centres.name ? store.find_all(*centres.name) : std::vector<Slot>{};
}

inline bool follows(const Reach& reach, const Store& store, Slot node, Slot link) {
  return reach.follows(store.node_key(node).type, store.item_name(link));
}

template <class Visit>
void for_each_followed(const Reach& reach, const Store& store, Slot node, Visit visit) {
  const auto types = reach.followed_from(store.node_key(node).type);
  if (!types) return store.for_each_link(node, std::nullopt, visit);
  for (const std::string& type : *types) store.for_each_link(node, type, visit);
}

}  // namespace ifmap_v1::db
