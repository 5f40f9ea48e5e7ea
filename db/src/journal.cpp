#include "db/src/journal.hpp"

#include <algorithm>

namespace ifmap::db {
namespace {

LinkId link_id(const ItemKey& key) {
  const NodeKey peer = key.peer.value_or(key.node);
  const auto [first, second] = std::minmax(key.node, peer);
  return {std::string{key.name}, {id_of(first), id_of(second)}, std::string{key.xml_namespace}};
}

ChangeKind kind_of(bool existed, bool exists) {
  if (!existed) return ChangeKind::added;
  return exists ? ChangeKind::changed : ChangeKind::deleted;
}

}  // namespace

void Journal::before_writing(const ItemKey& key) {
  if (selection_->empty()) return;
  if (!key.peer) {
    remember(key.node, store_->find(key.node));
    return;
  }
  for (const NodeKey end : {key.node, *key.peer}) {
    // A link matters to its end only if the end has nothing else to exist for.
    const Slot node = store_->find(end);
    if (node == no_slot || !store_->has_properties(node)) remember(end, node);
  }
  if (!selection_->has_link(key.name)) return;
  LinkChange& link = links_.emplace_back(LinkChange{.id = link_id(key)});
  if (const Slot item = store_->find(key); item != no_slot) link.before = store_->metadata(item);
}

void Journal::remember(NodeKey key, Slot node) {
  if (!selection_->has_node(key.type)) return;
  const auto [entry, is_first] = nodes_before_.try_emplace(id_of(key));
  if (is_first && node != no_slot) entry->second = store_->properties(node);
}

Changes Journal::finish() {
  Changes changes;
  for (auto& [id, before] : nodes_before_) {
    std::optional<std::vector<Metadata>> after;
    if (const Slot node = store_->find(key_of(id)); node != no_slot) after = store_->properties(node);
    if (before == after) continue;
    NodeChange change{.kind = kind_of(before.has_value(), after.has_value()), .id = id};
    if (before) change.before = std::move(*before);
    if (after) change.after = std::move(*after);
    changes.emplace_back(std::move(change));
  }
  for (LinkChange& link : links_) {
    const LinkId& id = link.id;
    const Slot item = store_->find({key_of(id.ends[0]), key_of(id.ends[1]), id.type, id.xml_namespace});
    if (item != no_slot) link.after = store_->metadata(item);
    link.kind = kind_of(!link.before.empty(), !link.after.empty());
    changes.emplace_back(std::move(link));
  }
  return changes;
}

Changes contents(const Store& store, const Selection& selection) {
  Changes changes;
  if (selection.empty()) return changes;
  store.for_each_node([&](Slot node) {
    const NodeKey key = store.node_key(node);
    if (!selection.has_node(key.type)) return;
    changes.emplace_back(NodeChange{.id = id_of(key), .after = store.properties(node)});
  });
  store.for_each_item([&](Slot item) {
    if (!store.is_link(item) || !selection.has_link(store.item_name(item))) return;
    changes.emplace_back(LinkChange{.id = link_id(store.item_key(item)), .after = store.metadata(item)});
  });
  return changes;
}

}  // namespace ifmap::db
