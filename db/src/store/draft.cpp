#include "db/src/store/draft.hpp"

#include <algorithm>
#include <future>

#include "db/src/store/second_thread.hpp"
#include "db/src/store/sorting.hpp"

namespace ifmap_v1::db {
namespace {

auto order_for(UuidEntry sought) {
  return [sought](const UuidEntry& entry) { return entry <=> sought; };
}

}  // namespace

Slot Draft::put(const ItemKey& key, std::string_view packed, Origin origin) {
  const Slot item = find_or_add(key);
  const std::optional<Uuid> old_uuid = indexed_uuid(item);
  ItemRecord& record = without_values(item);
  if (take_apart(packed, parts_)) {
    record.markup_or_bag = store_.markups_.intern(heap_, parts_.markup);
    store_.markups_.use(heap_, record.markup_or_bag);
    packed = parts_.texts;
  }
  record.text = Text{heap_, packed};
  record.is_local = origin == Origin::local;
  if (record.is_local) ++store_.local_items_;
  move_uuid(item, old_uuid, indexed_uuid(item));
  return item;
}

Slot Draft::put_empty_bag(const ItemKey& key) {
  const Slot item = find_or_add(key);
  move_uuid(item, indexed_uuid(item), std::nullopt);
  ItemRecord& record = without_values(item);
  record.markup_or_bag = store_.bags_.add(heap_);
  record.is_bag = true;
  return item;
}

Slot Draft::put_from(const Store& difference, Slot item) {
  const ItemKey key = difference.item_key(item);
  if (!difference.is_bag(item)) {
    difference.read_value(item, buffer_);
    return put(key, buffer_);
  }
  Slot bag = store_.find(key);
  if (bag == no_slot || !store_.is_bag(bag)) bag = put_empty_bag(key);
  difference.for_each_in_bag(
      item, [&](std::string_view value, std::int64_t count) { add_to_bag(bag, value, count); });
  return bag;
}

void Draft::add_to_bag(Slot item, std::string_view packed, std::int64_t count) {
  const std::optional<Uuid> old_uuid = indexed_uuid(item);
  // The record is written too, because two versions are compared only where their records' pages differ.
  Bag& bag = store_.bags_.write(heap_, store_.items_.write(heap_, item).markup_or_bag);
  const auto order = order_for_value(packed);
  const BagEntry* entry = bag.entries.find(order);
  if (entry == nullptr) {
    bag.entries.insert(heap_, order, [&] { return BagEntry{Text{heap_, packed}, count}; });
  } else if (entry->count + count != 0) {
    bag.entries.write(heap_, order).count += count;
  } else {
    Text value = entry->value;
    bag.entries.erase(heap_, order);
    value.drop(heap_);
  }
  bag.size += count;
  move_uuid(item, old_uuid, indexed_uuid(item));
}

void Draft::erase(Slot item) {
  move_uuid(item, indexed_uuid(item), std::nullopt);
  ItemRecord& record = without_values(item);
  const auto [node, peer] = record.ends;
  detach(node, peer, item);
  if (peer == no_slot) {
    --store_.counts_.properties;
  } else {
    if (peer != node) detach(peer, node, item);
    --store_.counts_.links;
    --store_.symbols_.write(heap_, record.name).links;
  }
  store_.symbols_.release(heap_, record.name);
  record = {};
  erased_items_.push_back(item);
}

void Draft::sweep() {
  for (const Slot item : erased_items_) store_.items_.erase(heap_, item);
  erased_items_.clear();
  for (const Slot node : emptied_nodes_) {
    if (store_.has_node(node) && store_.degree(node) == 0) erase_node(node);
  }
  emptied_nodes_.clear();
}

void Draft::adopt(const Store& difference) {
  heap_.drop_all(store_);
  store_ = difference;

  // Sorted first, which is several times faster than adding them as they came.
  std::future<std::vector<UuidEntry>> uuids =
      std::async(second_thread_if_large(store_.counts().nodes), sort_uuids, std::cref(difference));
  store_.by_name_.assign(heap_, sort_nodes(difference));
  store_.by_uuid_.assign(heap_, uuids.get());
}

void Draft::clear() noexcept {
  store_.for_each_block(heap_.epoch(), free_block);
  disown();
}

void Draft::disown() noexcept {
  store_ = {};
  heap_ = Heap{heap_.epoch()};
  erased_items_.clear();
  emptied_nodes_.clear();
}

Slot Draft::find_or_add(NodeKey key) {
  const Hash hash = hash_of(key);
  if (const Slot known = store_.find(key, hash); known != no_slot) return known;
  const Slot node = store_.nodes_.add(heap_);
  NodeRecord& record = store_.nodes_.write(heap_, node);
  record.name = Text{heap_, key.name};
  record.type = store_.symbols_.intern(heap_, key.type);
  ++store_.symbols_.use(heap_, record.type).nodes;
  ++store_.counts_.nodes;
  store_.node_index_.insert(heap_, hash, node);
  if (is_indexed()) store_.by_name_.insert(heap_, store_.order_for(key), [node] { return node; });
  return node;
}

Slot Draft::find_or_add(const ItemKey& key) {
  const Slot name = store_.symbols_.intern(heap_, key.name, key.xml_namespace);
  const Slot node = find_or_add(key.node);
  const Slot peer = key.peer ? find_or_add(*key.peer) : no_slot;
  if (const Slot known = store_.find(name, {node, peer}); known != no_slot) return known;

  const Slot item = store_.items_.add(heap_);
  store_.items_.write(heap_, item) = {.ends = {node, peer}, .name = name & ItemRecord::highest_name};
  Symbols::Symbol& symbol = store_.symbols_.use(heap_, name);
  attach(node, peer, item);
  if (peer == no_slot) {
    ++store_.counts_.properties;
  } else {
    if (peer != node) attach(peer, node, item);
    ++store_.counts_.links;
    ++symbol.links;
  }
  return item;
}

void Draft::attach(Slot end, Slot other_end, Slot item) {
  const Slot name = store_.items_[item].name;
  NodeRecord& record = store_.nodes_.write(heap_, end);
  record.edges.insert(heap_, store_.order_for(name, other_end),
                      [&] { return Edge{store_.symbols_[name].plain, other_end, item}; });
  ++record.degree;
}

void Draft::detach(Slot end, Slot other_end, Slot item) {
  NodeRecord& record = store_.nodes_.write(heap_, end);
  record.edges.erase(heap_, store_.order_for(store_.items_[item].name, other_end));
  if (--record.degree == 0) emptied_nodes_.push_back(end);
}

void Draft::erase_node(Slot node) {
  const NodeKey key = store_.node_key(node);
  store_.node_index_.erase(heap_, hash_of(key), node);
  if (is_indexed()) store_.by_name_.erase(heap_, store_.order_for(key));
  NodeRecord& record = store_.nodes_.write(heap_, node);
  record.name.drop(heap_);
  --store_.symbols_.write(heap_, record.type).nodes;
  store_.symbols_.release(heap_, record.type);
  --store_.counts_.nodes;
  store_.nodes_.erase(heap_, node);
}

/// Leaves it a remote item with a single, empty value.
ItemRecord& Draft::without_values(Slot item) {
  ItemRecord& record = store_.items_.write(heap_, item);
  record.text.drop(heap_);
  if (record.is_bag) {
    heap_.drop_all(store_.bags_.write(heap_, record.markup_or_bag));
    store_.bags_.erase(heap_, record.markup_or_bag);
  } else if (record.markup_or_bag != no_slot) {
    store_.markups_.release(heap_, record.markup_or_bag);
  }
  if (record.is_local) --store_.local_items_;
  record = {.ends = record.ends, .name = record.name};
  return record;
}

std::optional<Uuid> Draft::indexed_uuid(Slot item) const {
  return is_indexed() ? store_.uuid_of(item) : std::nullopt;
}

void Draft::move_uuid(Slot item, std::optional<Uuid> from, std::optional<Uuid> to) {
  if (from == to) return;
  if (from) {
    UuidEntry entry{.hash = hash_of(*from), .item = item};
    entry.is_latecomer = store_.by_uuid_.find(order_for(entry)) == nullptr;
    store_.by_uuid_.erase(heap_, order_for(entry));
    if (const std::optional<UuidEntry> heir = store_.holder_of(*from); heir && heir->is_latecomer) {
      store_.by_uuid_.erase(heap_, order_for(*heir));
      index({.hash = heir->hash, .item = heir->item});
    }
    moved_uuids_.push_back(*from);
  }
  if (to) {
    index({hash_of(*to), store_.holder_of(*to).has_value(), item});
    moved_uuids_.push_back(*to);
  }
}

void Draft::index(UuidEntry entry) {
  store_.by_uuid_.insert(heap_, order_for(entry), [entry] { return entry; });
}

}  // namespace ifmap_v1::db
