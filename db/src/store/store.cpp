#include "db/src/store/store.hpp"

#include <algorithm>

#include "db/internal/id_perms.hpp"
#include "db/src/store/packed.hpp"

namespace ifmap_v1::db {

TypeCounts Store::counts_by_type() const {
  TypeCounts counts;
  for (Slot slot = 0; slot < symbols_.end(); ++slot) {
    const Symbols::Symbol& symbol = symbols_[slot];
    if (symbol.nodes > 0) counts.nodes[std::string{symbol.name.view()}] += symbol.nodes;
    if (symbol.links > 0) counts.links[std::string{symbol.name.view()}] += symbol.links;
  }
  return counts;
}

Slot Store::find(NodeKey key, Hash hash) const {
  return node_index_.find(hash, [&](Slot node) { return node_key(node) == key; });
}

Slot Store::find(Uuid uuid) const {
  const std::optional<UuidEntry> holder = holder_of(uuid);
  return holder ? ends(holder->item)[0] : no_slot;
}

std::optional<UuidEntry> Store::holder_of(Uuid uuid) const {
  std::optional<UuidEntry> holder;
  const Hash hash = hash_of(uuid);
  const auto goes_on = [&](const UuidEntry& entry) {
    if (entry.hash != hash) return false;
    if (uuid_of(entry.item) == uuid) holder = entry;
    return !holder;
  };
  by_uuid_.scan([hash](const UuidEntry& entry) { return entry.hash <=> hash; }, goes_on);
  return holder;
}

Slot Store::find(const ItemKey& key) const {
  if (counts_.items() == 0) return no_slot;
  const Slot name = symbols_.find(key.name, key.xml_namespace);
  const Slot node = name == no_slot ? no_slot : find(key.node);
  if (node == no_slot) return no_slot;
  if (!key.peer) return find(name, {node, no_slot});
  const Slot peer = find(*key.peer);
  return peer == no_slot ? no_slot : find(name, {node, peer});
}

Slot Store::find(Slot name, Ends ends) const {
  auto [node, peer] = ends;
  if (peer != no_slot && degree(peer) < degree(node)) std::swap(node, peer);
  const Edge* edge = nodes_[node].edges.find(order_for(name, peer));
  return edge == nullptr ? no_slot : edge->item;
}

Slot Store::find_property(Slot node, std::string_view name) const {
  const Slot plain = symbols_.find(name);
  if (plain == no_slot) return no_slot;
  const std::uint64_t rank = Edge{plain}.rank();
  const Edge* found = nodes_[node].edges.find([rank](const Edge& edge) { return edge.rank() <=> rank; });
  return found == nullptr ? no_slot : found->item;
}

std::vector<Slot> Store::find_all(std::string_view name) const {
  std::vector<Slot> found;
  for (Slot type = 0; type < symbols_.end(); ++type) {
    const Slot node = symbols_[type].nodes > 0 ? find(NodeKey{symbol_name(type), name}) : no_slot;
    if (node != no_slot) found.push_back(node);
  }
  std::ranges::sort(found, {}, [this](Slot node) { return node_key(node); });
  return found;
}

std::vector<Metadata> Store::properties(Slot node) const {
  std::vector<Metadata> all;
  for_each_property(node, [&](Slot item) { append_metadata(item, all); });
  std::ranges::sort(all);
  return all;
}

bool Store::has_remote_items(Slot node) const {
  bool has_one = local_items_ == 0;
  if (has_one) return true;
  nodes_[node].edges.scan(at_the_start, [&](const Edge& edge) {
    has_one = is_remote(edge.item);
    return !has_one;
  });
  return has_one;
}

std::optional<std::vector<Slot>> Store::item_slots_apart_from(const Store& other, std::size_t most) const {
  std::vector<Slot> slots;
  items_.scan_unshared(other.items_, [&](std::size_t slot) {
    slots.push_back(static_cast<Slot>(slot));
    return slots.size() <= most;
  });
  if (slots.size() > most) return std::nullopt;
  return slots;
}

ItemKey Store::item_key(Slot item) const {
  const ItemRecord& record = items_[item];
  const Symbols::Symbol& symbol = symbols_[record.name];
  ItemKey key{node_key(record.ends[0]), std::nullopt, symbol.name.view(), symbol.space.view()};
  if (record.ends[1] != no_slot) key.peer = node_key(record.ends[1]);
  return key;
}

void Store::read_value(Slot item, std::string& out) const {
  const ItemRecord& record = items_[item];
  out.clear();
  if (record.is_bag) {
    bag(item).entries.scan(at_the_start, [&](const BagEntry& first) {
      out = first.value.view();
      return false;
    });
  } else if (record.markup_or_bag == no_slot) {
    out = record.text.view();
  } else {
    append_joined(out, markups_[record.markup_or_bag].name.view(), record.text.view());
  }
}

Value Store::value(Slot item) const {
  Value first;
  read_value(item, first.content);
  unpack_in_place(first);
  return first;
}

bool Store::has_single_value(Slot item, std::string_view packed) const {
  const ItemRecord& record = items_[item];
  if (record.is_bag) return false;
  if (record.markup_or_bag == no_slot) return record.text.view() == packed;
  return equals_joined(packed, markups_[record.markup_or_bag].name.view(), record.text.view());
}

void Store::append_metadata(Slot item, std::vector<Metadata>& out) const {
  const Symbols::Symbol& symbol = symbols_[items_[item].name];
  Metadata entry{std::string{symbol.name.view()}, std::string{symbol.space.view()}};
  if (!is_bag(item)) {
    entry.value = value(item);
    return out.push_back(std::move(entry));
  }
  entry.cardinality = Cardinality::multi;
  for_each_in_bag(item, [&](std::string_view packed, std::int64_t count) {
    entry.value.content = packed;
    unpack_in_place(entry.value);
    out.insert(out.end(), static_cast<std::size_t>(count), entry);
  });
}

std::vector<Metadata> Store::metadata(Slot item) const {
  std::vector<Metadata> entries;
  append_metadata(item, entries);
  return entries;
}

std::vector<Item> Store::values_as_items(Slot item) const {
  const Item name = name_of(item_key(item));
  std::vector<Item> values;
  for (Metadata& entry : metadata(item)) values.push_back({name.node, name.peer, std::move(entry)});
  return values;
}

std::optional<Uuid> Store::uuid_of(Slot item) const {
  if (is_link(item) || item_name(item) != id_perms) return std::nullopt;
  std::string packed;
  read_value(item, packed);
  return uuid_in(packed);
}

std::int64_t Store::count_in_bag(Slot item, std::string_view packed) const {
  const BagEntry* entry = bag(item).entries.find(order_for_value(packed));
  return entry == nullptr ? 0 : entry->count;
}

}  // namespace ifmap_v1::db
