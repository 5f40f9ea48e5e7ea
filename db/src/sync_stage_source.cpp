// The part of SyncStage that tells what its source has, which is the graph with the difference applied.

#include <algorithm>
#include <utility>

#include "db/internal/id_perms.hpp"
#include "db/internal/sync_stage.hpp"
#include "db/src/stage_impl.hpp"

namespace ifmap_v1::db {
namespace {

std::optional<Uuid> uuid_of_node(const Store& store, Slot node) {
  const Slot perms = node == no_slot ? no_slot : store.find_property(node, id_perms);
  return perms == no_slot ? std::nullopt : store.uuid_of(perms);
}

}  // namespace

std::size_t SyncStage::size() const {
  const Difference all = difference();
  return impl().overlay().visible().remote_items() + all.added - all.deleted;
}

bool SyncStage::has(const Item& item) const {
  const Overlay& overlay = impl().overlay();
  const ItemKey key = key_of(item);
  return overlay.source_has(overlay.visible().find(key)) || overlay.revises(key);
}

bool SyncStage::has_value(const Item& item) const {
  const Overlay& overlay = impl().overlay();
  const ItemKey key = key_of(item);
  std::string buffer;
  const std::string_view value = pack(item.metadata.value, buffer);
  for (const Store* store : overlay.revised()) {
    if (const Slot slot = store->find(key); slot != no_slot) return store->has_single_value(slot, value);
  }
  const Slot slot = overlay.visible().find(key);
  return overlay.source_has(slot) && overlay.visible().has_single_value(slot, value);
}

bool SyncStage::has_links(const NodeId& node) const { return impl().overlay().has_links(key_of(node)); }

std::vector<NodeIdentity> SyncStage::nodes() const {
  const Overlay& overlay = impl().overlay();
  const Store& visible = overlay.visible();
  const auto stores = overlay.revised();
  std::vector<NodeIdentity> nodes;
  const auto add = [&](NodeKey key, std::span<const Store* const> holders) {
    std::optional<Uuid> uuid;
    for (const Store* store : holders) {
      if (!uuid && store->counts().properties > 0) uuid = uuid_of_node(*store, store->find(key));
    }
    nodes.push_back({id_of(key), uuid});
  };

  std::vector<bool> is_listed(visible.node_slots());
  visible.for_each_item([&](Slot item) {
    for (const Slot node : visible.ends(item)) {
      if (node == no_slot || is_listed[node] || !overlay.source_has(item)) continue;
      is_listed[node] = true;
      add(visible.node_key(node), stores);
      if (!nodes.back().uuid && overlay.source_has(visible.find_property(node, id_perms)))
        nodes.back().uuid = uuid_of_node(visible, node);
    }
  });
  for (std::size_t index = 0; index < stores.size(); ++index) {
    const Store& store = *stores.at(index);
    store.for_each_node([&](Slot node) {
      const NodeKey key = store.node_key(node);
      const Slot known = visible.counts().nodes == 0 ? no_slot : visible.find(key);
      const auto has_it = [&](const Store* earlier) { return earlier->find(key) != no_slot; };
      if ((known == no_slot || !is_listed[known]) &&
          std::ranges::none_of(std::span{stores}.first(index), has_it))
        add(key, std::span{stores}.subspan(index));
    });
  }
  return nodes;
}

Graph SyncStage::copy() const {
  const Overlay& overlay = impl().overlay();
  Graph graph;
  Stage stage{graph};
  Draft& draft = stage.impl().overlay().different_draft();
  overlay.visible().for_each_item([&](Slot item) {
    if (overlay.source_has(item)) draft.put_from(overlay.visible(), item);
  });
  for (const Store* store : overlay.revised())
    store->for_each_item([&](Slot item) { draft.put_from(*store, item); });
  stage.commit();
  return graph;
}

std::size_t SyncStage::depth_from(const NodeId& root) const {
  const Overlay& overlay = impl().overlay();
  struct Half {
    const Store* store;
    std::vector<bool> is_reached;
    std::vector<Slot> next_level = {};
  };
  std::array halves{Half{&overlay.visible(), std::vector<bool>(overlay.visible().node_slots())},
                    Half{&overlay.different(), std::vector<bool>(overlay.different().node_slots())}};
  const auto reach = [&](NodeKey key) {
    for (Half& half : halves) {
      const Slot node = half.is_reached.empty() ? no_slot : half.store->find(key);
      if (node == no_slot) continue;
      half.is_reached[node] = true;
      half.next_level.push_back(node);
    }
  };

  reach(key_of(root));
  for (std::size_t depth = 0;; ++depth) {
    const std::array level{std::exchange(halves[0].next_level, {}), std::exchange(halves[1].next_level, {})};
    for (std::size_t index = 0; index < halves.size(); ++index) {
      const Half& half = halves.at(index);
      for (const Slot node : level.at(index)) {
        half.store->for_each_link(node, std::nullopt, [&](const Edge& edge) {
          if (!half.is_reached[edge.peer] && (index > 0 || overlay.source_has(edge.item)))
            reach(half.store->node_key(edge.peer));
        });
      }
    }
    if (halves[0].next_level.empty() && halves[1].next_level.empty()) return depth;
  }
}

}  // namespace ifmap_v1::db
