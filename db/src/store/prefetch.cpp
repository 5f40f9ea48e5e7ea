#include <algorithm>

#include "db/src/store/store.hpp"

namespace ifmap_v1::db {

/// Finding an item is a chain of reads, each of which waits for memory. This takes several items down their
/// chains in step, so that they wait together. It trusts hashes and compares no name: a wrong guess only
/// wastes a read.
class Store::Prefetch {
 public:
  Prefetch(const Store& store, std::span<const Item* const> items) : store_{&store} {
    trails_ = std::span{room_}.first(std::min(items.size(), room_.size()));
    for (std::size_t index = 0; index < trails_.size(); ++index) trails_[index].item = items[index];
  }

  void fetch_nodes() {
    for_each_end([this](const NodeId& id, End& end) {
      end.hash = hash_of(key_of(id));
      store_->node_index_.prefetch(end.hash);
    });
    for_each_end([this](const NodeId& /*id*/, End& end) {
      end.node = store_->node_index_.guess(end.hash);
      if (end.node != no_slot) fetch_soon(&store_->nodes_[end.node]);
    });
    for_each_end([this](const NodeId& /*id*/, const End& end) {
      if (end.node == no_slot) return;
      const NodeRecord& record = store_->nodes_[end.node];
      record.name.prefetch();
      record.edges.prefetch();
    });
  }

  /// What known items will be compared with.
  void fetch_values() {
    for (Trail& trail : trails_) {
      trail.slot = guess_item(trail);
      if (trail.slot != no_slot) fetch_soon(&store_->items_[trail.slot]);
    }
    for (const Trail& trail : trails_) {
      if (trail.slot != no_slot) store_->items_[trail.slot].text.prefetch();
    }
  }

 private:
  struct End {
    Hash hash = 0;
    Slot node = no_slot;
  };
  struct Trail {
    const Item* item = nullptr;
    std::array<End, 2> ends = {};  ///< A property uses only the first.
    Slot slot = no_slot;
  };

  [[nodiscard]] Slot guess_item(const Trail& trail) const {
    Slot node = trail.ends[0].node;
    Slot peer = trail.ends[1].node;
    if (node == no_slot) return no_slot;
    if (peer != no_slot && store_->degree(peer) < store_->degree(node)) std::swap(node, peer);
    const std::uint64_t rank = Edge{store_->symbols_.find(trail.item->metadata.name), peer}.rank();
    const Edge* found =
        store_->nodes_[node].edges.find([rank](const Edge& edge) { return edge.rank() <=> rank; });
    return found == nullptr ? no_slot : found->item;
  }

  void for_each_end(auto visit) {
    for (Trail& trail : trails_) {
      visit(trail.item->node, trail.ends[0]);
      if (trail.item->peer) visit(*trail.item->peer, trail.ends[1]);
    }
  }

  const Store* store_;
  std::array<Trail, 32> room_;
  std::span<Trail> trails_;
};

void Store::prefetch(std::span<const Item* const> items, Purpose purpose) const {
  constexpr std::size_t fits_the_cache = 10'000;
  if (counts_.items() <= fits_the_cache) return;
  Prefetch prefetch{*this, items};
  prefetch.fetch_nodes();
  if (purpose == Purpose::comparing) prefetch.fetch_values();
}

void Store::prefetch(Slot first, Slot end) const {
  const auto for_each_end = [&](auto visit) {
    for (Slot item = first; item < end; ++item) {
      for (const Slot node : ends(item)) {
        if (node != no_slot) visit(nodes_[node]);
      }
    }
  };
  for_each_end([](const NodeRecord& node) { fetch_soon(&node); });
  for (Slot item = first; item < end; ++item) items_[item].text.prefetch();
  for_each_end([](const NodeRecord& node) { node.name.prefetch(); });
}

}  // namespace ifmap_v1::db
