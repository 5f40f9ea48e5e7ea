#include "db/src/journal.hpp"

#include <utility>

#include "db/internal/id_perms.hpp"

namespace ifmap_v1::db {
namespace {

ChangeKind kind_of(bool existed, bool exists) {
  if (!existed) return ChangeKind::added;
  return exists ? ChangeKind::changed : ChangeKind::deleted;
}

}  // namespace

void Journal::before_writing(const ItemKey& key) {
  if (selection_->empty()) return;
  for (const NodeKey end : {key.node, key.peer.value_or(key.node)}) {
    if (!selection_->has_node(end.type)) continue;
    // A link matters to its end only if the end has nothing else to exist for.
    const Slot node = store_->find(end);
    if (key.peer && node != no_slot && store_->has_properties(node)) continue;
    const auto [entry, is_first] = nodes_.try_emplace(id_of(end));
    if (is_first) entry->second = state_of(entry->first);
  }
}

void Journal::note_link(Slot link, std::vector<Metadata> before, std::vector<Metadata> after) {
  if (before == after) return;
  std::array<Slot, 2> ends = store_->ends(link);
  if (store_->node_key(ends[1]) < store_->node_key(ends[0])) std::swap(ends[0], ends[1]);
  const ChangeKind kind = kind_of(!before.empty(), !after.empty());
  records_.push_back(
      {LinkChange{kind, link_id(store_->item_key(link)), std::move(before), std::move(after)}, link, ends});
}

std::vector<Journal::Record> Journal::finish() {
  for (auto& [id, old] : std::exchange(nodes_, {})) {
    State now = state_of(id);
    const bool existed = old.slot != no_slot;
    const bool exists = now.slot != no_slot;
    if (existed == exists && old.properties == now.properties) continue;
    const bool replaced = has_new_uuid(old.properties, now.properties);
    records_.push_back({NodeChange{kind_of(existed, exists), id, std::move(old.properties),
                                   std::move(now.properties), replaced},
                        exists ? now.slot : old.slot});
  }
  return std::exchange(records_, {});
}

Journal::State Journal::state_of(const NodeId& id) const {
  const Slot node = store_->find(key_of(id));
  return node == no_slot ? State{} : State{node, store_->properties(node)};
}

NodeChange node_added(const Store& store, Slot node) {
  return {.id = id_of(store.node_key(node)), .after = store.properties(node)};
}

LinkChange link_added(const Store& store, Slot link) {
  return {.id = link_id(store.item_key(link)), .after = store.metadata(link)};
}

Changes contents(const Store& store, const Selection& selection) {
  Changes changes;
  if (selection.empty()) return changes;
  store.for_each_node([&](Slot node) {
    if (selection.has_node(store.node_key(node).type)) changes.emplace_back(node_added(store, node));
  });
  store.for_each_item([&](Slot item) {
    if (store.is_link(item) && selection.has_link(store.item_name(item)))
      changes.emplace_back(link_added(store, item));
  });
  return changes;
}

}  // namespace ifmap_v1::db
