#include <algorithm>

#include "db/src/store.hpp"

namespace ifmap_v1::db {

/// Finding an item is a chain of reads, each of which waits for memory. This takes several items down their
/// chains in step, so that they wait together. It trusts hashes and compares no name: a wrong guess only
/// wastes a read.
class Store::Prefetch {
 public:
  Prefetch(const Store& store, std::span<const Item* const> items) : store_{&store} {
    trails_ = std::span{room_}.first(std::min(items.size(), room_.size()));
    for (std::size_t index = 0; Trail & trail : trails_) {
      const Item* item = items[index++];
      trail.is_link = item->peer.has_value();
      trail.name = store.symbols_.find(item->metadata.name, item->metadata.xml_namespace);
      trail.ends[0].hash = hash_of(key_of(item->node));
      trail.ends[1].hash = item->peer ? hash_of(key_of(*item->peer)) : trail.ends[0].hash;
      for (const End& end : trail.ends) store.node_index_.prefetch(end.hash);
    }
  }

  void nodes() {
    for_each_end([this](const Trail& /*trail*/, End& end) {
      end.node = store_->node_index_.guess(end.hash);
      if (end.node != no_slot) fetch_soon(&store_->nodes_[end.node]);
    });
    for_each_end([this](Trail& trail, End& end) {
      if (end.node == no_slot) return;
      const NodeRecord& record = store_->nodes_[end.node];
      record.name.prefetch(2);
      end.group = trail.is_link ? record.first_group : no_slot;
      store_->item_index_.prefetch(item_hash(trail));
    });
  }

  /// The lists that new links will be put into.
  void groups() {
    constexpr int usual_link_types = 7;
    for (int step = 0; step < usual_link_types; ++step) {
      for_each_end([this](const Trail& /*trail*/, const End& end) {
        if (end.group != no_slot) fetch_soon(&store_->groups_[end.group]);
      });
      for_each_end([this](const Trail& trail, End& end) {
        if (end.group == no_slot) return;
        const GroupRecord& group = store_->groups_[end.group];
        if (group.name == trail.name) fetch_soon(&store_->items_[group.first].chains);
        end.group = group.name == trail.name ? no_slot : group.next;
      });
    }
  }

  /// What known items will be compared with.
  void values() {
    for (Trail& trail : trails_) {
      trail.item = store_->item_index_.guess(item_hash(trail));
      if (trail.item != no_slot) fetch_soon(&store_->items_[trail.item]);
    }
    for (const Trail& trail : trails_) {
      if (trail.item != no_slot) store_->items_[trail.item].values.prefetch(trail.is_link ? 1 : 5);
    }
  }

 private:
  struct End {
    SlotIndex::Hash hash = 0;
    Slot node = no_slot;
    Slot group = no_slot;
  };
  struct Trail {
    bool is_link = false;
    Slot name = no_slot;
    Slot item = no_slot;
    std::array<End, 2> ends = {};  ///< A property uses only the first.
  };

  static SlotIndex::Hash item_hash(const Trail& trail) {
    return hash_of(trail.name, ascending(trail.ends[0].node, trail.ends[1].node));
  }

  void for_each_end(auto visit) {
    for (Trail& trail : trails_) {
      visit(trail, trail.ends[0]);
      if (trail.is_link) visit(trail, trail.ends[1]);
    }
  }

  const Store* store_;
  std::array<Trail, 32> room_;
  std::span<Trail> trails_;
};

void Store::prefetch(std::span<const Item* const> items, Purpose purpose) const {
  constexpr std::size_t fits_the_cache = 10'000;
  if (items_.size() <= fits_the_cache) return;
  Prefetch prefetch{*this, items};
  prefetch.nodes();
  purpose == Purpose::adding ? prefetch.groups() : prefetch.values();
}

}  // namespace ifmap_v1::db
