#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include "db/src/lazy_index.hpp"
#include "db/src/packed.hpp"
#include "db/src/slab.hpp"
#include "db/src/slot_index.hpp"
#include "db/src/symbols.hpp"
#include "db/src/text.hpp"
#include "ifmap/db/view.hpp"

namespace ifmap_v1::db {

struct NodeKey {
  std::string_view type;
  std::string_view name;

  auto operator<=>(const NodeKey&) const = default;
};

/// Identifies an item in any store.
struct ItemKey {
  NodeKey node;
  std::optional<NodeKey> peer;
  std::string_view name;
  std::string_view xml_namespace;
};

inline NodeKey key_of(const NodeId& id) { return {id.type, id.name}; }
inline NodeId id_of(NodeKey key) { return {std::string{key.type}, std::string{key.name}}; }
ItemKey key_of(const Item& item);
LinkId link_id(const ItemKey& key);

inline SlotIndex::Hash hash_of(NodeKey key) { return hash_of(key.name, key.type); }

inline SlotIndex::Hash hash_of(Slot name, std::array<Slot, 2> ends) {
  std::uint64_t mixed = ((std::uint64_t{ends[0]} << 32U) | ends[1]) * golden_ratio;
  mixed = (mixed ^ (mixed >> 29U) ^ name) * golden_ratio;
  return static_cast<SlotIndex::Hash>(mixed >> 32U);
}

inline std::array<Slot, 2> ascending(Slot a, Slot b) { return {std::min(a, b), std::max(a, b)}; }

/// Where an item's value comes from. A server's hides a local one.
enum class Origin : std::uint8_t { remote, local };

/// The tables behind a graph, and behind a stage's difference. Finding, adding and erasing an item take
/// constant time. A node exists while it has an item. Not thread-safe.
class Store {
 public:
  [[nodiscard]] Counts counts() const { return {nodes_.size(), items_.size() - links_, links_}; }

  [[nodiscard]] TypeCounts counts_by_type() const;
  /// Without the lazy indexes.
  [[nodiscard]] std::size_t memory() const {
    return text_memory_ + symbols_.memory() + nodes_.memory() + groups_.memory() + items_.memory() +
           node_index_.memory() + item_index_.memory();
  }
  [[nodiscard]] std::size_t remote_items() const { return items_.size() - local_items_; }

  [[nodiscard]] Slot find(NodeKey key) const;
  [[nodiscard]] Slot find(Uuid uuid) const;
  [[nodiscard]] const LazyIndex<NodeKey>::Entries& nodes_by_name() const;
  [[nodiscard]] Slot find(const ItemKey& key) const;

  enum class Purpose : std::uint8_t { adding, comparing };
  /// Brings into the cache what will be needed for these items. It changes nothing.
  void prefetch(std::span<const Item* const> items, Purpose purpose) const;

  /// Adds the item or replaces its values.
  Slot put(const ItemKey& key, Packed values, Origin origin = Origin::remote);
  void erase(Slot item);

  [[nodiscard]] NodeKey node_key(Slot node) const {
    return {symbols_[nodes_[node].type].name, nodes_[node].name.view()};
  }
  [[nodiscard]] bool has_properties(Slot node) const { return nodes_[node].first_property != no_slot; }
  [[nodiscard]] std::vector<Metadata> properties(Slot node) const;
  template <class Visit>
  void for_each_property(Slot node, Visit visit) const {
    for (Slot item = nodes_[node].first_property; item != no_slot; item = chain(item, node).next) visit(item);
  }
  [[nodiscard]] Slot find_property(Slot node, std::string_view name) const;

  [[nodiscard]] ItemKey item_key(Slot item) const;
  [[nodiscard]] std::string_view item_name(Slot item) const { return symbols_[items_[item].name].name; }
  [[nodiscard]] bool is_remote(Slot item) const { return items_[item].origin == Origin::remote; }
  [[nodiscard]] bool is_link(Slot item) const { return items_[item].ends[1] != no_slot; }
  [[nodiscard]] std::array<Slot, 2> ends(Slot link) const { return items_[link].ends; }
  [[nodiscard]] Packed values(Slot item) const {
    return {items_[item].cardinality, items_[item].values.view()};
  }
  [[nodiscard]] std::vector<Metadata> metadata(Slot item) const;

  /// A link's own type, or that of a property's node, as a small number.
  [[nodiscard]] Slot type_of(Slot item) const {
    return is_link(item) ? items_[item].name : nodes_[items_[item].ends[0]].type;
  }
  [[nodiscard]] const std::string& type_name(Slot type) const { return symbols_[type].name; }

  template <class Visit>
  void for_each_node(Visit visit) const {
    for (Slot node = 0; node < nodes_.end(); ++node) {
      if (nodes_[node].type != no_slot) visit(node);
    }
  }

  /// `visit` may erase the item that it is given.
  template <class Visit>
  void for_each_item(Visit visit) const {
    for (Slot item = 0; item < items_.end(); ++item) {
      if (items_[item].name != no_slot) visit(item);
    }
  }

  /// Tests the links of `node`, those of one type or all, until one passes.
  template <class Test>
  [[nodiscard]] bool any_link(Slot node, std::optional<std::string_view> type, Test passes) const {
    for (Slot group = nodes_[node].first_group; group != no_slot; group = groups_[group].next) {
      if (type && symbols_[groups_[group].name].name != *type) continue;
      for (Slot link = groups_[group].first; link != no_slot; link = chain(link, node).next) {
        if (passes(link)) return true;
      }
    }
    return false;
  }

  template <class Visit>
  void for_each_link(Slot node, std::optional<std::string_view> type, Visit visit) const {
    std::ignore = any_link(node, type, [&](Slot link) {
      visit(link);
      return false;
    });
  }

 private:
  class Prefetch;

  struct NodeRecord {
    Text name;
    Slot type = no_slot;
    Slot first_property = no_slot;
    Slot first_group = no_slot;
  };

  /// The links of one type at one node.
  struct GroupRecord {
    Slot name = no_slot;
    Slot first = no_slot;
    Slot next = no_slot;
  };

  /// An item's place in a node's property list or in a group. Doubly linked, for erasing in constant time.
  struct Chain {
    Slot previous = no_slot;
    Slot next = no_slot;
  };

  using Ends = std::array<Slot, 2>;

  struct ItemRecord {
    Text values;
    Slot name = no_slot;
    Ends ends{no_slot, no_slot};  ///< Ascending, so a property has no_slot in second place.
    std::array<Chain, 2> chains;  ///< One for each distinct end.
    Cardinality cardinality = Cardinality::single;
    Origin origin = Origin::remote;
  };

  [[nodiscard]] const Chain& chain(Slot item, Slot node) const {
    return items_[item].chains[items_[item].ends[0] == node ? 0 : 1];
  }
  Chain& chain(Slot item, Slot node) { return items_[item].chains[items_[item].ends[0] == node ? 0 : 1]; }

  [[nodiscard]] Slot find(NodeKey key, SlotIndex::Hash hash) const;
  [[nodiscard]] Slot find(Slot name, Ends ends) const;
  Slot find_or_add(NodeKey key);
  [[nodiscard]] std::optional<Uuid> uuid_of(Slot item) const;
  void clear_values(Slot item);
  Slot& list_head(Slot item, Slot node);
  void attach(Slot item, Slot node);
  void detach(Slot item, Slot node);
  void erase_what_is_empty(Slot node);

  Symbols symbols_;
  Slab<NodeRecord> nodes_;
  Slab<GroupRecord> groups_;
  Slab<ItemRecord> items_;
  SlotIndex node_index_;
  SlotIndex item_index_;
  LazyIndex<NodeKey> name_index_;
  LazyIndex<Uuid> uuid_index_;
  std::size_t text_memory_ = 0;
  std::size_t links_ = 0;
  std::size_t local_items_ = 0;
};

}  // namespace ifmap_v1::db
