#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "db/internal/id_perms.hpp"
#include "db/internal/pinned.hpp"
#include "db/src/graph_state.hpp"

namespace ifmap_v1::db {
namespace {

/// Gathers the items that differ between two states into changes of nodes and links.
class ChangeGatherer {
 public:
  ChangeGatherer(const Store& before, const Store& after, std::size_t most)
      : before_{&before}, after_{&after}, most_{most} {}

  void add(const Store& store, const Pinned::Places& items) {
    add_properties(store, items);
    add_links(store, items);
  }

  Changes take() {
    Changes changes;
    for (auto& [key, change] : nodes_) {
      change.id = id_of(key);
      change.kind = kind_of(has_node(*before_, key), has_node(*after_, key));
      std::ranges::sort(change.before);
      std::ranges::sort(change.after);
      change.replaced = has_new_uuid(change.before, change.after);
      changes.emplace_back(std::move(change));
    }
    for (auto& [id, change] : links_) {
      change.id = id;
      change.kind = kind_of(!change.before.empty(), !change.after.empty());
      std::ranges::sort(change.before);
      std::ranges::sort(change.after);
      changes.emplace_back(std::move(change));
    }
    return changes;
  }

 private:
  static ChangeKind kind_of(bool was_there, bool is_there) {
    if (!was_there) return ChangeKind::added;
    return is_there ? ChangeKind::changed : ChangeKind::deleted;
  }

  static bool has_node(const Store& store, NodeKey key) {
    const Slot node = store.find(key);
    return node != no_slot && store.has_remote_items(node);
  }

  [[nodiscard]] bool is_full() const { return nodes_.size() + links_.size() >= most_; }

  void add_properties(const Store& store, const Pinned::Places& items) {
    for (const Slot item : items) {
      if (store.is_link(item)) continue;
      const ItemKey key = store.item_key(item);
      if (!nodes_.contains(key.node) && is_full()) continue;
      NodeChange& change = nodes_[key.node];
      add_values(key, change.before, change.after);
    }
  }

  void add_links(const Store& store, const Pinned::Places& items) {
    for (const Slot item : items) {
      if (!store.is_link(item) || is_full()) continue;
      const ItemKey key = store.item_key(item);
      LinkChange& change = links_[link_id(key)];
      add_values(key, change.before, change.after);
    }
  }

  void add_values(const ItemKey& key, std::vector<Metadata>& before, std::vector<Metadata>& after) {
    const Slot earlier = before_->find(key);
    const Slot later = after_->find(key);
    if (!seen_.emplace(earlier, later).second) return;  // An item may be in several lists of a Delta.
    if (before_->has_remote_item(earlier)) before_->append_metadata(earlier, before);
    if (after_->has_remote_item(later)) after_->append_metadata(later, after);
  }

  const Store* before_;
  const Store* after_;
  std::size_t most_;
  std::map<NodeKey, NodeChange> nodes_;
  std::map<LinkId, LinkChange> links_;
  std::set<std::pair<Slot, Slot>> seen_;
};

}  // namespace

Changes Pinned::changes_since(const Pinned& earlier, std::size_t most) const {
  const Delta delta = since(earlier, std::numeric_limits<std::size_t>::max()).value_or(Delta{});
  ChangeGatherer gatherer{earlier.store(), store(), most};
  gatherer.add(earlier.store(), delta.removed);
  gatherer.add(earlier.store(), delta.shrunk);
  gatherer.add(store(), delta.written);
  gatherer.add(store(), delta.grown);
  return gatherer.take();
}

}  // namespace ifmap_v1::db
