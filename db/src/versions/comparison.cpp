#include "db/src/versions/comparison.hpp"

namespace ifmap_v1::db {
namespace {

/// The item's slot on the other side, or no_slot.
Slot counterpart(const Side& own, Slot item, const Side& other) {
  const ItemKey key = own.store->item_key(item);
  const bool has_stayed = other.store->has_item(item) && other.store->item_key(item) == key;
  const Slot slot = has_stayed ? item : other.store->find(key);
  return other.has(slot) ? slot : no_slot;
}

bool holds_more(const Store& store, Slot bag, const Store& other_store, Slot other_bag) {
  bool does = false;
  store.for_each_in_bag(bag, [&](std::string_view value, std::int64_t count) {
    does = does || count > other_store.count_in_bag(other_bag, value);
  });
  return does;
}

}  // namespace

Pinned::Delta compare(const Side& before, const Side& after) {
  const Store& old_store = *before.store;
  const Store& new_store = *after.store;
  Pinned::Delta delta;
  for (const Slot item : *before.slots) {
    if (before.has(item) && counterpart(before, item, after) == no_slot) delta.removed.push_back(item);
  }
  std::string old_value;
  for (const Slot item : *after.slots) {
    if (!after.has(item)) continue;
    const Slot old_item = counterpart(after, item, before);
    if (old_item == no_slot) {
      delta.written.push_back(item);
    } else if (old_store.is_bag(old_item) != new_store.is_bag(item)) {
      delta.retyped.push_back(old_item);
      delta.written.push_back(item);
    } else if (new_store.is_bag(item)) {
      if (holds_more(new_store, item, old_store, old_item)) delta.grown.push_back(item);
      if (holds_more(old_store, old_item, new_store, item)) delta.shrunk.push_back(old_item);
    } else {
      old_store.read_value(old_item, old_value);
      if (!new_store.has_single_value(item, old_value)) delta.written.push_back(item);
    }
  }
  std::ranges::partition(delta.written, [&](Slot item) { return !new_store.is_link(item); });
  std::ranges::partition(delta.removed, [&](Slot item) { return old_store.is_link(item); });
  return delta;
}

}  // namespace ifmap_v1::db
