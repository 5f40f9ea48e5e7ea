#include "db/src/edit.hpp"

#include <utility>

#include "db/internal/id_perms.hpp"

namespace ifmap_v1::db {

Edit::Edit(GraphState& graph)
    : graph_{&graph},
      no_deliveries_{*graph.editing},
      selection_{graph.subgraphs.empty() ? graph.feeds.selection() : Selection{Filter{}}},
      journal_{graph.store, selection_} {}

void Edit::erase_remote(Slot item) {
  const ItemKey key = graph_->store.item_key(item);
  const Value* local = graph_->claims.value_of(key);
  local != nullptr ? put_local(key, *local) : erase(item);
}

void Edit::follow_claims(const std::vector<Item>& items) {
  const Store& store = graph_->store;
  std::set<Slot> unclaimed;
  for (const Item& item : items) {
    const ItemKey key = key_of(item);
    const Slot slot = store.find(key);
    if (slot != no_slot && store.is_remote(slot)) continue;
    if (const Value* value = graph_->claims.value_of(key)) {
      put_local(key, *value);
    } else if (slot != no_slot) {
      unclaimed.insert(slot);
    }
  }
  for (const Slot slot : unclaimed) erase(slot);
}

void Edit::move_in(Store& store) {
  // First, because it takes more memory than the graph itself. If there is none, nothing has changed yet.
  Changes additions = contents(store, graph_->feeds.selection());
  std::swap(graph_->store, store);
  graph_->feeds.publish(std::move(additions));
  graph_->subgraphs.walk_all(graph_->store);
  moved_uuids_ = graph_->claims.uuids();
}

void Edit::finish() {
  publish();
  if (moved_uuids_.empty()) return;
  follow_claims(graph_->claims.resolve(std::exchange(moved_uuids_, {}), graph_->store));
  publish();
}

void Edit::put(const ItemKey& key, Packed values, Origin origin) {
  journal_.before_writing(key);
  note_uuid(key, values);
  Store& store = graph_->store;
  if (!journal_.wants_link(key)) return void(store.put(key, values, origin));
  const Slot old = store.find(key);
  std::vector<Metadata> before = old == no_slot ? std::vector<Metadata>{} : store.metadata(old);
  const Slot link = store.put(key, values, origin);
  journal_.note_link(link, std::move(before), store.metadata(link));
}

void Edit::put_local(const ItemKey& key, const Value& value) {
  std::string buffer;
  put(key, {Cardinality::single, pack(value, buffer)}, Origin::local);
}

void Edit::erase(Slot item) {
  const ItemKey key = graph_->store.item_key(item);
  journal_.before_writing(key);
  note_uuid(key, {});
  if (journal_.wants_link(key)) journal_.note_link(item, graph_->store.metadata(item), {});
  graph_->store.erase(item);
}

void Edit::note_uuid(const ItemKey& key, Packed values) {
  if (!graph_->claims.uses_uuids() || key.peer || key.name != id_perms) return;
  const Slot old = graph_->store.find(key);
  const std::optional<Uuid> before = old == no_slot ? std::nullopt : uuid_in(graph_->store.values(old).bytes);
  const std::optional<Uuid> after = uuid_in(values.bytes);
  if (before == after) return;
  if (before) moved_uuids_.insert(*before);
  if (after) moved_uuids_.insert(*after);
}

void Edit::publish() {
  std::vector<Journal::Record> records = journal_.finish();
  graph_->subgraphs.publish(graph_->store, records);
  Changes changes;
  changes.reserve(records.size());
  for (Journal::Record& record : records) changes.push_back(std::move(record.change));
  graph_->feeds.publish(std::move(changes));
}

}  // namespace ifmap_v1::db
