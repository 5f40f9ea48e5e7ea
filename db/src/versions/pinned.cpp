#include "db/internal/pinned.hpp"

#include <algorithm>
#include <iterator>

#include "db/src/graph_state.hpp"
#include "db/src/store/packed.hpp"
#include "db/src/versions/comparison.hpp"

namespace ifmap_v1::db {
namespace {

/// Sorted.
Pinned::Places items_in(const Pinned::Part& part, const Store& store) {
  Pinned::Places items = part.links;
  for (const Slot node : part.nodes) {
    store.for_each_property(node, [&](Slot item) {
      if (store.is_remote(item)) items.push_back(item);
    });
  }
  std::ranges::sort(items);
  return items;
}

}  // namespace

Pinned::Pinned(const Graph& graph) : version_{graph.state_->versions.latest()} {}

const Store& Pinned::store() const { return version_->store(); }

std::size_t Pinned::items() const { return store().remote_items(); }

std::optional<Pinned::Place> Pinned::find(const NodeId& node) const {
  const Slot slot = store().find(key_of(node));
  return slot == no_slot ? std::nullopt : std::optional{slot};
}

bool Pinned::has_property(const NodeId& node, Name name) const {
  return store().has_remote_item(store().find(ItemKey{key_of(node), {}, name.name, name.xml_namespace}));
}

bool Pinned::has(const Item& item) const { return store().has_remote_item(store().find(key_of(item))); }

bool Pinned::has_value(const Item& item) const {
  const Slot slot = store().find(key_of(item));
  std::string buffer;
  return store().has_remote_item(slot) && store().has_single_value(slot, pack(item.metadata.value, buffer));
}

std::optional<Pinned::Part> Pinned::all(std::size_t most) const {
  if (store().item_slots() > most) return std::nullopt;
  Part part;
  part.nodes.reserve(store().counts().nodes);
  part.links.reserve(store().counts().links);
  store().for_each_node([&](Slot node) {
    if (store().has_remote_items(node)) part.nodes.push_back(node);
  });
  store().for_each_item([&](Slot item) {
    if (store().is_link(item) && store().is_remote(item)) part.links.push_back(item);
  });
  return part;
}

std::optional<Pinned::Part> Pinned::walk(const NodeId& start, std::size_t depth,
                                         const std::function<bool(Name)>& follows, std::size_t most) const {
  Part part;
  const std::optional<Place> first = find(start);
  if (!first || !store().has_remote_items(*first)) return part;
  std::vector<bool> is_reached(store().node_slots());
  std::vector<bool> is_done(store().node_slots());
  const auto reach = [&](Slot node) {
    if (!is_reached[node]) part.nodes.push_back(node);
    is_reached[node] = true;
  };
  std::size_t looks = 0;
  const auto cross = [&](const Edge& edge) {
    if (!is_done[edge.peer] && store().is_remote(edge.item) && follows(name_of(edge.item))) {
      part.links.push_back(edge.item);
      reach(edge.peer);
    }
    return ++looks <= most;
  };

  reach(*first);
  for (std::size_t next = 0; depth > 0 && next < part.nodes.size(); --depth) {
    for (const std::size_t end_of_level = part.nodes.size(); next < end_of_level; ++next) {
      const Slot node = part.nodes[next];
      store().scan_links(node, std::nullopt, cross);
      if (looks > most) return std::nullopt;
      is_done[node] = true;
    }
  }
  return part;
}

std::optional<Pinned::Delta> Pinned::since(const Pinned& earlier, std::size_t most) const {
  const std::optional<Places> slots = store().item_slots_apart_from(earlier.store(), most);
  if (!slots) return std::nullopt;
  return compare({&earlier.store(), &*slots, true}, {&store(), &*slots, true});
}

Pinned::Delta Pinned::since(const Pinned& earlier, const Part& earlier_part, const Part& part) const {
  const Places earlier_items = items_in(earlier_part, earlier.store());
  const Places own_items = items_in(part, store());
  return compare({&earlier.store(), &earlier_items, false}, {&store(), &own_items, false});
}

Pinned::Name Pinned::name_of(Place item) const {
  return {store().item_name(item), store().item_namespace(item)};
}

void Pinned::read_node(Place node, NodeId& out) const { assign(out, store().node_key(node)); }

void Pinned::read_properties(Place node, std::vector<Metadata>& out) const {
  out.clear();
  store().for_each_property(node, [&](Slot item) {
    if (store().is_remote(item)) store().append_metadata(item, out);
  });
}

void Pinned::read_ends(Place item, Item& out) const {
  ItemKey key = store().item_key(item);
  if (key.peer && *key.peer < key.node) std::swap(key.node, *key.peer);
  assign(out.node, key.node);
  if (!key.peer) return out.peer.reset();
  assign(out.peer ? *out.peer : out.peer.emplace(), *key.peer);
}

void Pinned::read_values(Place item, std::vector<Metadata>& out) const {
  out.clear();
  store().append_metadata(item, out);
}

std::vector<Metadata> Pinned::values_beyond(const Pinned& other, Place bag) const {
  std::vector<Metadata> own = store().metadata(bag);
  std::vector<Metadata> others = other.store().metadata(other.store().find(store().item_key(bag)));
  std::ranges::sort(own);
  std::ranges::sort(others);
  std::vector<Metadata> rest;
  std::ranges::set_difference(own, others, std::back_inserter(rest));
  return rest;
}

}  // namespace ifmap_v1::db
