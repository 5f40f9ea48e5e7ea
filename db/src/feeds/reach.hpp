#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "db/internal/access.hpp"
#include "db/src/store/store.hpp"

namespace ifmap_v1::db {

/// Sorted by type and name.
inline std::vector<Slot> find_centres(const Store& store, const Centres& centres) {
  Slot node = centres.id ? store.find(key_of(*centres.id)) : no_slot;
  if (node == no_slot && centres.uuid) node = store.find(*centres.uuid);
  if (node != no_slot) return {node};
  return centres.name ? store.find_all(*centres.name) : std::vector<Slot>{};
}

/// Defines a subgraph. Its nodes are those that followed links lead to from the centres, in `depth` steps at
/// most. Its links are the followed ones among those nodes.
struct Reach {
  static constexpr std::size_t any_depth = std::numeric_limits<std::size_t>::max();

  Centres centres;
  std::optional<decltype(Walk::follow)> follow;  ///< Nothing follows every link.
  std::size_t depth = any_depth;

  [[nodiscard]] bool follows(const Store& store, Slot node, Slot link) const {
    if (!follow) return true;
    const auto types = follow->find(store.node_key(node).type);
    return types != follow->end() &&
           std::ranges::find(types->second, store.item_name(link)) != types->second.end();
  }

  template <class Visit>
  void for_each_followed(const Store& store, Slot node, Visit visit) const {
    if (!follow) return store.for_each_link(node, std::nullopt, visit);
    const auto types = follow->find(store.node_key(node).type);
    if (types == follow->end()) return;
    for (const std::string& type : types->second) store.for_each_link(node, type, visit);
  }
};

}  // namespace ifmap_v1::db
