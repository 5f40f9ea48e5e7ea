#pragma once

#include <array>

#include "db/src/cow/slot_index.hpp"
#include "db/src/cow/text.hpp"
#include "db/src/cow/tree.hpp"

namespace ifmap_v1::db {

/// An item as one of its nodes sees it. A node's edges are sorted, properties first, so one search finds an
/// item, and the links of one type lie together.
struct Edge {
  Slot plain_name = no_slot;
  Slot peer = no_slot;  ///< no_slot for a property.
  Slot item = no_slot;

  [[nodiscard]] bool is_link() const { return peer != no_slot; }
  /// What they are sorted by. Those of equal rank differ in their namespaces.
  [[nodiscard]] std::uint64_t rank() const {
    const std::uint64_t after_properties = is_link() ? std::uint64_t{1} << 63U : 0;
    return after_properties | (std::uint64_t{plain_name} << 32U) | peer;
  }
};

struct NodeRecord {
  Text name;
  Tree<Edge> edges;
  Slot type = no_slot;
  std::uint32_t degree = 0;  ///< The number of its edges.

  template <class Visit>
  void for_each_block(Epoch since, Visit& visit) const {
    name.for_each_block(since, visit);
    edges.for_each_block(since, visit);
  }
};

/// A property has no_slot in second place.
using Ends = std::array<Slot, 2>;

/// Where an item's value comes from. A server's hides a local one.
enum class Origin : std::uint8_t { remote, local };

struct ItemRecord {
  static constexpr Slot highest_name = (1U << 30U) - 1;

  Text text;  ///< A single value: all of it, or the texts that go with its markup.
  Ends ends{no_slot, no_slot};
  Slot markup_or_bag = no_slot;
  // Bit fields keep a million records at 24 MB.
  Slot name : 30 = 0;
  bool is_bag : 1 = false;
  bool is_local : 1 = false;

  template <class Visit>
  void for_each_block(Epoch since, Visit& visit) const {
    text.for_each_block(since, visit);
  }
};

struct BagEntry {
  Text value;
  /// Never 0. A stage counts what it would add to the visible bag, so there it may be negative.
  std::int64_t count = 0;

  template <class Visit>
  void for_each_block(Epoch since, Visit& visit) const {
    value.for_each_block(since, visit);
  }
};

struct Bag {
  Tree<BagEntry> entries;
  std::int64_t size = 0;  ///< The sum of their counts.

  template <class Visit>
  void for_each_block(Epoch since, Visit& visit) const {
    entries.for_each_block(since, visit);
  }
};

/// Holds a hash, because the UUID itself is four times as large and can be read from the item.
struct UuidEntry {
  Hash hash = 0;
  /// Another node has had this UUID for longer. That one sorts first, and so is the one that is found.
  bool is_latecomer = false;
  Slot item = no_slot;  ///< The id-perms that has it.

  auto operator<=>(const UuidEntry&) const = default;
};

inline auto order_for_value(std::string_view packed) {
  return [packed](const BagEntry& entry) { return entry.value.view() <=> packed; };
}

}  // namespace ifmap_v1::db
