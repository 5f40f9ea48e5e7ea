#include "db/src/journal.hpp"

#include <utility>

#include "db/src/id_perms.hpp"

namespace ifmap::db {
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
    if (!key.peer || node == no_slot || !store_->has_properties(node)) remember(nodes_, id_of(end));
  }
  if (key.peer && selection_->has_link(key.name)) remember(links_, link_id(key));
}

std::vector<Journal::Record> Journal::finish() {
  std::vector<Record> records;
  compare<NodeChange>(nodes_, records);
  compare<LinkChange>(links_, records);
  return records;
}

Journal::State Journal::state_of(const NodeId& id) const {
  const Slot node = store_->find(key_of(id));
  return node == no_slot ? State{} : State{.slot = node, .metadata = store_->properties(node)};
}

Journal::State Journal::state_of(const LinkId& id) const {
  const Slot link = store_->find({key_of(id.ends[0]), key_of(id.ends[1]), id.type, id.xml_namespace});
  if (link == no_slot) return {};
  std::array<Slot, 2> ends = store_->ends(link);
  if (store_->node_key(ends[0]) != key_of(id.ends[0])) std::swap(ends[0], ends[1]);
  return {link, ends, store_->metadata(link)};
}

template <class Id>
void Journal::remember(std::map<Id, State>& before, Id id) const {
  const auto [entry, is_first] = before.try_emplace(std::move(id));
  if (is_first) entry->second = state_of(entry->first);
}

template <class OneChange, class Id>
void Journal::compare(std::map<Id, State>& before, std::vector<Record>& records) const {
  for (auto& [id, old] : std::exchange(before, {})) {
    State now = state_of(id);
    const bool existed = old.slot != no_slot;
    const bool exists = now.slot != no_slot;
    if (existed == exists && old.metadata == now.metadata) continue;
    OneChange change{kind_of(existed, exists), id, std::move(old.metadata), std::move(now.metadata)};
    change.replaced = has_new_uuid(change.before, change.after);
    records.push_back({std::move(change), exists ? now.slot : old.slot, exists ? now.ends : old.ends});
  }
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

}  // namespace ifmap::db
