#include "db/src/edit.hpp"

#include <utility>

namespace ifmap_v1::db {

Edit::Edit(GraphState& graph)
    : graph_{&graph},
      lock_{graph.writing},
      before_{graph.versions.latest()},
      standing_{graph.feeds.standing()},
      draft_{before_->store(), before_->epoch() + 1} {}

Slot Edit::put_remote(const Store& difference, Slot item) {
  const Slot written = draft_.put_from(difference, item);
  note(written);
  return written;
}

void Edit::erase_remote(Slot item) {
  const ItemKey key = before_->store().item_key(item);
  if (const Value* local = graph_->claims.value_of(key, draft_.store())) {
    // Looked at again in the end: if it names its node by a UUID, this edit may still take that UUID away.
    unsettled_.push_back(name_of(key));
    return put_local(key, *local);
  }
  draft_.erase(item);
  note(item);
}

void Edit::adopt(const Store& difference) {
  draft_.adopt(difference);
  has_adopted_ = has_written_ = true;
}

void Edit::follow(const Wish& wish) {
  for (const Store* store : {&before_->store(), &draft_.store()}) {
    std::optional<Item> target = wish.target_in(*store);
    if (target && (unsettled_.empty() || unsettled_.back() != *target))
      unsettled_.push_back(std::move(*target));
  }
}

VersionPtr Edit::publish() {
  settle_local_items();
  Feeds& feeds = graph_->feeds;
  if (!has_written_) {
    feeds.announce(feeds.prepare({}, before_->store(), before_->store(), *standing_), before_, before_,
                   standing_);
    return before_;
  }
  draft_.sweep();

  const Store& store = draft_.store();
  Touches touches;
  if (!feeds.empty())
    touches = has_adopted_ ? all_as_added(store) : touches_of(std::move(written_), before_->store(), store);
  Offers offers = feeds.prepare(touches, before_->store(), store, *standing_);
  Versions::Next next = graph_->versions.prepare(store, before_->epoch() + 1, draft_.take_retired());
  VersionPtr after = next.version;

  // Nothing below can fail.
  draft_.disown();
  // Whoever sees the new version and then queues a task must find it behind this version's deliveries.
  TaskQueue& queue = graph_->dispatcher.queue();
  queue.begin_commit();
  graph_->versions.publish(std::move(next));
  feeds.announce(std::move(offers), before_, after, standing_);
  queue.end_commit();
  return after;
}

void Edit::note(Slot item) {
  has_written_ = true;
  if (!graph_->feeds.empty()) written_.push_back(item);
}

void Edit::put_local(const ItemKey& key, const Value& value) {
  note(draft_.put(key, pack(value, buffer_), Origin::local));
}

/// Makes items what the claims now say, unless a server has them.
void Edit::settle_local_items() {
  const Claims& claims = graph_->claims;
  const Store& store = draft_.store();
  // The second round is for a local id-perms, which moves a UUID in its turn.
  for (int round = 0; round < 2; ++round) {
    const bool have_all_moved = has_adopted_ && round == 0;
    for (const Wish* wish : claims.naming(have_all_moved ? claims.uuids() : draft_.take_moved_uuids()))
      follow(*wish);
    for (const Item& item : std::exchange(unsettled_, {})) {
      const ItemKey key = key_of(item);
      const Slot slot = store.find(key);
      if (slot != no_slot && store.is_remote(slot)) continue;
      if (const Value* value = claims.value_of(key, store)) {
        put_local(key, *value);
      } else if (slot != no_slot) {
        draft_.erase(slot);
        note(slot);
      }
    }
  }
}

}  // namespace ifmap_v1::db
