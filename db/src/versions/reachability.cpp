#include "db/internal/reachability.hpp"

#include <unordered_map>
#include <unordered_set>

#include "db/src/store/digester.hpp"
#include "db/src/store/store.hpp"

namespace ifmap_v1::db {
namespace {

/// The node's properties, and the links of which it is the first end.
void visit_values_at(const Store& store, Slot node, const Reachability::Visit& visit) {
  const auto visit_values = [&](Slot item) {
    if (!store.is_remote(item) || store.ends(item)[0] != node) return;
    for (const Item& value : store.values_as_items(item)) visit(value);
  };
  store.for_each_property(node, visit_values);
  store.for_each_link(node, std::nullopt, [&](const Edge& edge) { visit_values(edge.item); });
}

/// Looks for ways to the root in one state, and mends the hints as it goes.
class RootSearch {
 public:
  RootSearch(const Store& store, Slot root, std::vector<Slot>& ways_up) : store_{&store}, ways_up_{&ways_up} {
    if (root != no_slot) leads_up_[root] = true;
  }

  /// The nodes that hang together with `start`, if the root is not among them. Otherwise none.
  std::vector<Slot> island_of(Slot start) {
    if (hints_lead_up(start)) return {};
    std::vector<Slot> island{start};
    std::unordered_map<Slot, Slot> entered_by{{start, no_slot}};
    for (std::size_t next = 0; next < island.size(); ++next) {
      Slot way_out = no_slot;
      store_->scan_links(island[next], std::nullopt, [&](const Edge& edge) {
        if (!store_->is_remote(edge.item) || !entered_by.try_emplace(edge.peer, edge.item).second)
          return true;
        if (hints_lead_up(edge.peer)) way_out = edge.item;
        island.push_back(edge.peer);
        return way_out == no_slot;
      });
      if (way_out == no_slot) continue;
      mend(island[next], way_out, entered_by);
      return {};
    }
    return island;
  }

 private:
  /// no_slot if the link has gone, or its slot now holds another item.
  [[nodiscard]] Slot across(Slot link, Slot node) const {
    if (!store_->has_remote_item(link)) return no_slot;
    const auto [one, other] = store_->ends(link);
    if (one == node) return other;
    return other == node ? one : no_slot;
  }

  bool hints_lead_up(Slot node) {
    // Each is noted as false first, which also ends a circle of outdated hints.
    std::vector<Slot> path;
    for (; node != no_slot && leads_up_.try_emplace(node, false).second;
         node = across((*ways_up_)[node], node))
      path.push_back(node);
    if (node == no_slot || !leads_up_[node]) return false;
    for (const Slot passed : path) leads_up_[passed] = true;
    return true;
  }

  /// Turns the path by which the search has come to `node` into the way up.
  void mend(Slot node, Slot way_up, const std::unordered_map<Slot, Slot>& entered_by) {
    while (node != no_slot) {
      (*ways_up_)[node] = way_up;
      leads_up_[node] = true;
      way_up = entered_by.at(node);
      node = across(way_up, node);
    }
  }

  const Store* store_;
  std::vector<Slot>* ways_up_;
  std::unordered_map<Slot, bool> leads_up_;
};

}  // namespace

void Reachability::for_each_cut_off(const Store& store, const Visit& visit) {
  const Slot root = store.find(key_of(root_));
  ways_up_.assign(store.node_slots(), no_slot);
  const auto is_reached = [&](Slot node) { return node == root || ways_up_[node] != no_slot; };

  std::vector<Slot> reached;
  if (root != no_slot) reached.push_back(root);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    store.for_each_link(reached[next], std::nullopt, [&](const Edge& edge) {
      if (is_reached(edge.peer) || !store.is_remote(edge.item)) return;
      ways_up_[edge.peer] = edge.item;
      reached.push_back(edge.peer);
    });
  }
  store.for_each_node([&](Slot node) {
    if (!is_reached(node)) visit_values_at(store, node, visit);
  });
}

void Reachability::for_each_cut_off(const Pinned& graph, std::span<const NodeId> nodes, const Visit& visit) {
  const Store& store = graph.store();
  ways_up_.resize(store.node_slots(), no_slot);
  RootSearch search{store, store.find(key_of(root_)), ways_up_};
  std::unordered_set<Slot> visited;
  for (const NodeId& id : nodes) {
    const Slot start = store.find(key_of(id));
    if (start == no_slot || visited.contains(start)) continue;
    for (const Slot node : search.island_of(start)) {
      visited.insert(node);
      visit_values_at(store, node, visit);
    }
  }
}

Digest reachable_digest(const Store& store, const NodeId& root) {
  Digest digest = digest_of(store);
  Reachability{root}.for_each_cut_off(store, [&](const Item& item) { digest -= Digest::of(item); });
  return digest;
}

Digest Pinned::digest_from(const NodeId& root) const { return reachable_digest(store(), root); }

}  // namespace ifmap_v1::db
