#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "db/src/store/keys.hpp"
#include "db/src/store/records.hpp"
#include "db/src/store/symbols.hpp"
#include "ifmap/db/view.hpp"

namespace ifmap_v1::db {

/// One state of a graph, or a stage's difference. It holds only the roots of its tables, so a copy is cheap
/// and shares all. A Draft writes it. A node exists while it has an item.
class Store {
 public:
  [[nodiscard]] Counts counts() const { return counts_; }
  [[nodiscard]] TypeCounts counts_by_type() const;
  [[nodiscard]] std::size_t remote_items() const { return counts_.items() - local_items_; }
  /// Of the items that are not local, if the stage that committed them knew it.
  [[nodiscard]] std::optional<Digest> known_digest() const { return digest_; }

  // Each returns no_slot if there is none.
  [[nodiscard]] Slot find(NodeKey key) const { return find(key, hash_of(key)); }
  [[nodiscard]] Slot find(Uuid uuid) const;
  [[nodiscard]] Slot find(const ItemKey& key) const;
  /// In any namespace.
  [[nodiscard]] Slot find_property(Slot node, std::string_view name) const;
  /// The nodes of any type that have this name.
  [[nodiscard]] std::vector<Slot> find_all(std::string_view name) const;

  enum class Purpose : std::uint8_t { adding, comparing };
  /// Brings into the cache what will be needed for these items.
  void prefetch(std::span<const Item* const> items, Purpose purpose) const;
  /// The same for reading the names and values of the items in these slots.
  void prefetch(Slot first, Slot end) const;

  // Nodes

  [[nodiscard]] bool has_node(Slot node) const { return node < nodes_.end() && nodes_[node].type != no_slot; }
  [[nodiscard]] NodeKey node_key(Slot node) const {
    const NodeRecord& record = nodes_[node];
    return {symbol_name(record.type), record.name.view()};
  }
  /// One past the highest slot that a node has had.
  [[nodiscard]] Slot node_slots() const { return nodes_.end(); }
  [[nodiscard]] bool has_remote_items(Slot node) const;
  /// The number of its properties and links.
  [[nodiscard]] std::size_t degree(Slot node) const { return nodes_[node].degree; }
  /// Sorted.
  [[nodiscard]] std::vector<Metadata> properties(Slot node) const;

  template <class Visit>
  void for_each_node(Visit visit) const {
    for (Slot node = 0; node < nodes_.end(); ++node) {
      if (has_node(node)) visit(node);
    }
  }

  /// Visits the nodes from `first` on, by type and name, for as long as `goes_on` returns true.
  template <class Visit>
  void scan_by_name(NodeKey first, Visit goes_on) const {
    by_name_.scan(order_for(first), goes_on);
  }

  template <class Visit>
  void for_each_property(Slot node, Visit visit) const {
    nodes_[node].edges.scan(at_the_start, [&](const Edge& edge) {
      if (!edge.is_link()) visit(edge.item);
      return !edge.is_link();
    });
  }

  /// Visits the edges of the node's links, of one type or of all, for as long as `goes_on` returns true.
  template <class Visit>
  void scan_links(Slot node, std::optional<std::string_view> type, Visit goes_on) const {
    const Slot name = type ? symbols_.find(*type) : 0;
    if (name == no_slot) return;
    const std::uint64_t first = Edge{name, 0}.rank();
    nodes_[node].edges.scan(
        [first](const Edge& edge) { return edge.rank() <=> first; },
        [&](const Edge& edge) { return (!type || edge.plain_name == name) && goes_on(edge); });
  }

  template <class Visit>
  void for_each_link(Slot node, std::optional<std::string_view> type, Visit visit) const {
    scan_links(node, type, [&](const Edge& edge) {
      visit(edge);
      return true;
    });
  }

  /// It costs a search or two for each type of link at `node`, however many links there are.
  template <class Visit>
  void for_each_link_between(Slot node, Slot peer, Visit visit) const {
    for (Slot type = 0; type != no_slot;) {
      const Edge sought{std::exchange(type, no_slot), peer};
      nodes_[node].edges.scan([&](const Edge& edge) { return edge.rank() <=> sought.rank(); },
                              [&](const Edge& edge) {
                                if (edge.rank() == sought.rank()) {
                                  visit(edge);
                                  return true;
                                }
                                type = std::max(edge.plain_name, sought.plain_name + 1);
                                return false;
                              });
    }
  }

  // Items

  [[nodiscard]] bool has_item(Slot item) const { return item < items_.end() && ends(item)[0] != no_slot; }
  [[nodiscard]] bool has_remote_item(Slot item) const { return has_item(item) && is_remote(item); }
  /// One past the highest slot that an item has had.
  [[nodiscard]] Slot item_slots() const { return items_.end(); }
  /// The slots in which another version may hold another item or value. Nothing if they are over `most`.
  [[nodiscard]] std::optional<std::vector<Slot>> item_slots_apart_from(const Store& other,
                                                                       std::size_t most) const;
  [[nodiscard]] ItemKey item_key(Slot item) const;
  [[nodiscard]] std::string_view item_namespace(Slot item) const {
    return symbols_[items_[item].name].space.view();
  }
  [[nodiscard]] std::string_view item_name(Slot item) const { return symbol_name(items_[item].name); }
  [[nodiscard]] Ends ends(Slot item) const { return items_[item].ends; }
  [[nodiscard]] bool is_link(Slot item) const { return ends(item)[1] != no_slot; }
  [[nodiscard]] bool is_remote(Slot item) const { return !items_[item].is_local; }
  /// The symbol of a link's own type, or of that of a property's node.
  [[nodiscard]] Slot type_of(Slot item) const {
    const ItemRecord& record = items_[item];
    return record.ends[1] != no_slot ? Slot{record.name} : nodes_[record.ends[0]].type;
  }
  [[nodiscard]] std::string_view symbol_name(Slot symbol) const { return symbols_[symbol].name.view(); }

  /// `visit` may erase the item that it is given.
  template <class Visit>
  void for_each_item(Visit visit) const {
    for (Slot item = 0; item < items_.end(); ++item) {
      if (has_item(item)) visit(item);
    }
  }

  // Values, which are packed wherever they are strings

  /// Of a bag, the first. It replaces what `out` has held.
  void read_value(Slot item, std::string& out) const;
  [[nodiscard]] Value value(Slot item) const;
  [[nodiscard]] bool has_single_value(Slot item, std::string_view packed) const;
  /// One entry for each value.
  void append_metadata(Slot item, std::vector<Metadata>& out) const;
  [[nodiscard]] std::vector<Metadata> metadata(Slot item) const;
  [[nodiscard]] std::vector<Item> values_as_items(Slot item) const;
  /// Nothing unless the item is an id-perms.
  [[nodiscard]] std::optional<Uuid> uuid_of(Slot item) const;

  [[nodiscard]] bool is_bag(Slot item) const { return items_[item].is_bag; }
  [[nodiscard]] const Bag& bag(Slot item) const { return bags_[items_[item].markup_or_bag]; }
  [[nodiscard]] std::int64_t count_in_bag(Slot item, std::string_view packed) const;

  template <class Visit>
  void for_each_in_bag(Slot item, Visit visit) const {
    bag(item).entries.scan(at_the_start, [&](const BagEntry& entry) {
      visit(entry.value.view(), entry.count);
      return true;
    });
  }

  template <class Visit>
  void for_each_block(Epoch since, Visit& visit) const {
    const auto each_of = [&](const auto&... tables) { (tables.for_each_block(since, visit), ...); };
    each_of(symbols_, markups_, nodes_, items_, bags_, node_index_, by_name_, by_uuid_);
  }

 private:
  friend class Draft;
  class Prefetch;

  [[nodiscard]] Slot find(NodeKey key, Hash hash) const;
  [[nodiscard]] Slot find(Slot name, Ends ends) const;
  [[nodiscard]] std::optional<UuidEntry> holder_of(Uuid uuid) const;

  struct NodeOrder {
    const Store* store;
    NodeKey sought;
    std::strong_ordering operator()(Slot node) const { return store->node_key(node) <=> sought; }
  };
  [[nodiscard]] NodeOrder order_for(NodeKey key) const { return {this, key}; }

  struct EdgeOrder {
    const Store* store;
    std::uint64_t rank;
    Slot name;
    std::strong_ordering operator()(const Edge& edge) const {
      return edge.rank() != rank ? edge.rank() <=> rank : Slot{store->items_[edge.item].name} <=> name;
    }
  };
  [[nodiscard]] EdgeOrder order_for(Slot name, Slot peer) const {
    return {this, Edge{symbols_[name].plain, peer}.rank(), name};
  }

  Symbols symbols_;  ///< Types and metadata names.
  Symbols markups_;
  Slab<NodeRecord> nodes_;
  Slab<ItemRecord> items_;
  Slab<Bag> bags_;
  SlotIndex node_index_;
  // A stage's difference has neither of these.
  Tree<Slot> by_name_;
  Tree<UuidEntry> by_uuid_;

  Counts counts_;
  std::size_t local_items_ = 0;
  std::optional<Digest> digest_;
};

}  // namespace ifmap_v1::db
