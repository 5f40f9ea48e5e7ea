#include "db/internal/losses.hpp"

#include "db/src/graph_state.hpp"

namespace ifmap_v1::db {

std::vector<Losses::OfNode> Losses::by_node() const {
  if (items_.empty()) return {};
  const Store& store = version_->store();
  std::vector<OfNode> nodes(store.node_slots());
  for (const Slot item : items_) {
    const auto [node, peer] = store.ends(item);
    ++(peer == no_slot ? nodes[node].properties : nodes[node].links);
    if (peer != no_slot && peer != node) ++nodes[peer].links;
  }
  for (Slot slot = 0; slot < nodes.size(); ++slot) {
    OfNode& node = nodes[slot];
    if (node.properties + node.links == 0) continue;
    const NodeKey key = store.node_key(slot);
    node.type = key.type;
    node.name = key.name;
    node.is_whole = node.properties + node.links == store.degree(slot);
  }
  for (const Slot slot : written_nodes_) nodes[slot].is_whole = false;
  std::erase_if(nodes, [](const OfNode& node) { return node.properties + node.links == 0; });
  return nodes;
}

std::vector<Item> Losses::items_of(const NodeId& node, std::size_t most) const {
  const Store& store = version_->store();
  const Slot slot = store.find(key_of(node));
  std::vector<Item> items;
  for (const Slot item : items_) {
    if (slot == no_slot || items.size() == most) break;
    if (store.ends(item)[0] != slot && store.ends(item)[1] != slot) continue;
    Item& found = items.emplace_back(name_of(store.item_key(item)));
    if (found.peer == node) std::swap(found.node, *found.peer);
  }
  return items;
}

}  // namespace ifmap_v1::db
