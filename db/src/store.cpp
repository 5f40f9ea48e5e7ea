#include "db/src/store.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>

#include "db/internal/id_perms.hpp"

namespace ifmap_v1::db {

ItemKey key_of(const Item& item) {
  ItemKey key{key_of(item.node), std::nullopt, item.metadata.name, item.metadata.xml_namespace};
  if (item.peer) key.peer = key_of(*item.peer);
  return key;
}

LinkId link_id(const ItemKey& key) {
  const NodeKey peer = key.peer.value_or(key.node);
  const auto [first, second] = std::minmax(key.node, peer);
  return {std::string{key.name}, {id_of(first), id_of(second)}, std::string{key.xml_namespace}};
}

TypeCounts Store::counts_by_type() const {
  TypeCounts counts;
  for (const Symbols::Symbol& symbol : symbols_.all()) {
    if (symbol.nodes > 0) counts.nodes[symbol.name] += symbol.nodes;
    if (symbol.links > 0) counts.links[symbol.name] += symbol.links;
  }
  return counts;
}

Slot Store::find(NodeKey key) const { return find(key, hash_of(key)); }

Slot Store::find(NodeKey key, SlotIndex::Hash hash) const {
  return node_index_.find(hash, [&](Slot node) { return node_key(node) == key; });
}

Slot Store::find(const ItemKey& key) const {
  if (items_.size() == 0) return no_slot;
  const Slot name = symbols_.find(key.name, key.xml_namespace);
  const Slot node = name == no_slot ? no_slot : find(key.node);
  if (node == no_slot) return no_slot;
  if (!key.peer) return find(name, {node, no_slot});
  const Slot peer = find(*key.peer);
  return peer == no_slot ? no_slot : find(name, ascending(node, peer));
}

Slot Store::find(Slot name, Ends ends) const {
  return item_index_.find(hash_of(name, ends),
                          [&](Slot item) { return items_[item].name == name && items_[item].ends == ends; });
}

Slot Store::find_or_add(NodeKey key) {
  const SlotIndex::Hash hash = hash_of(key);
  Slot node = find(key, hash);
  if (node != no_slot) return node;
  node = nodes_.add({.name = Text{key.name}, .type = symbols_.intern(key.type)});
  ++symbols_[nodes_[node].type].nodes;
  text_memory_ += Text::memory_for(key.name);
  node_index_.insert(hash, node);
  name_index_.insert(node_key(node), node);
  return node;
}

Slot Store::put(const ItemKey& key, Packed values, Origin origin) {
  const Slot name = symbols_.intern(key.name, key.xml_namespace);
  const Slot node = find_or_add(key.node);
  const Ends ends = ascending(node, key.peer ? find_or_add(*key.peer) : no_slot);
  Slot item = find(name, ends);
  if (item == no_slot) {
    item = items_.add({.name = name, .ends = ends});
    item_index_.insert(hash_of(name, ends), item);
    attach(item, ends[0]);
    if (key.peer && ends[1] != ends[0]) attach(item, ends[1]);
    if (key.peer) {
      ++links_;
      ++symbols_[name].links;
    }
  }
  clear_values(item);
  items_[item].values = Text{values.bytes};
  text_memory_ += Text::memory_for(values.bytes);
  items_[item].cardinality = values.cardinality;
  items_[item].origin = origin;
  if (origin == Origin::local) ++local_items_;
  if (const auto uuid = uuid_index_.is_built() ? uuid_of(item) : std::nullopt)
    uuid_index_.insert(*uuid, node);
  return item;
}

/// Takes the item's present values out of the counts and the indexes.
void Store::clear_values(Slot item) {
  text_memory_ -= Text::memory_for(values(item).bytes);
  if (!is_remote(item)) --local_items_;
  if (const auto uuid = uuid_index_.is_built() ? uuid_of(item) : std::nullopt)
    uuid_index_.erase(*uuid, ends(item)[0]);
}

std::optional<Uuid> Store::uuid_of(Slot item) const {
  return !is_link(item) && item_name(item) == id_perms ? uuid_in(values(item).bytes) : std::nullopt;
}

Slot Store::find(Uuid uuid) const {
  const auto& index = uuid_index_.get([this](auto& entries) {
    for_each_item([&](Slot item) {
      if (const std::optional<Uuid> its = uuid_of(item)) entries.emplace(*its, ends(item)[0]);
    });
  });
  const auto found = index.find(uuid);
  return found == index.end() ? no_slot : found->second;
}

const LazyIndex<NodeKey>::Entries& Store::nodes_by_name() const {
  return name_index_.get(
      [this](auto& entries) { for_each_node([&](Slot node) { entries.emplace(node_key(node), node); }); });
}

void Store::erase(Slot item) {
  clear_values(item);
  const Ends ends = items_[item].ends;
  item_index_.erase(hash_of(items_[item].name, ends), item);
  detach(item, ends[0]);
  if (is_link(item) && ends[1] != ends[0]) detach(item, ends[1]);
  if (is_link(item)) {
    --links_;
    --symbols_[items_[item].name].links;
  }
  items_.erase(item);
}

/// The start of the list at `node` that `item` belongs in. Adds the group if this is its first link.
Slot& Store::list_head(Slot item, Slot node) {
  NodeRecord& record = nodes_[node];
  if (!is_link(item)) return record.first_property;
  const Slot name = items_[item].name;
  for (Slot group = record.first_group; group != no_slot; group = groups_[group].next) {
    if (groups_[group].name == name) return groups_[group].first;
  }
  record.first_group = groups_.add({.name = name, .next = record.first_group});
  return groups_[record.first_group].first;
}

void Store::attach(Slot item, Slot node) {
  Slot& head = list_head(item, node);
  chain(item, node) = {.next = head};
  if (head != no_slot) chain(head, node).previous = item;
  head = item;
}

void Store::detach(Slot item, Slot node) {
  const Chain place = chain(item, node);
  if (place.next != no_slot) chain(place.next, node).previous = place.previous;
  (place.previous == no_slot ? list_head(item, node) : chain(place.previous, node).next) = place.next;
  if (place.previous == no_slot && place.next == no_slot) erase_what_is_empty(node);
}

void Store::erase_what_is_empty(Slot node) {
  NodeRecord& record = nodes_[node];
  for (Slot* group = &record.first_group; *group != no_slot; group = &groups_[*group].next) {
    if (groups_[*group].first != no_slot) continue;
    groups_.erase(std::exchange(*group, groups_[*group].next));
    break;
  }
  if (record.first_property != no_slot || record.first_group != no_slot) return;
  node_index_.erase(hash_of(node_key(node)), node);
  name_index_.erase(node_key(node), node);
  --symbols_[record.type].nodes;
  text_memory_ -= Text::memory_for(record.name.view());
  nodes_.erase(node);
}

ItemKey Store::item_key(Slot item) const {
  const ItemRecord& record = items_[item];
  const Symbols::Symbol& symbol = symbols_[record.name];
  ItemKey key{node_key(record.ends[0]), std::nullopt, symbol.name, symbol.space};
  if (is_link(item)) key.peer = node_key(record.ends[1]);
  return key;
}

std::vector<Metadata> Store::metadata(Slot item) const {
  const Symbols::Symbol& symbol = symbols_[items_[item].name];
  std::vector<Metadata> entries;
  for (Value& value : unpack(values(item))) {
    entries.push_back({symbol.name, symbol.space, items_[item].cardinality, std::move(value)});
  }
  return entries;
}

std::vector<Metadata> Store::properties(Slot node) const {
  std::vector<Metadata> all;
  for_each_property(node, [&](Slot item) { std::ranges::move(metadata(item), std::back_inserter(all)); });
  std::ranges::sort(all);
  return all;
}

Slot Store::find_property(Slot node, std::string_view name) const {
  Slot item = nodes_[node].first_property;
  while (item != no_slot && item_name(item) != name) item = chain(item, node).next;
  return item;
}

}  // namespace ifmap_v1::db
