#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include "db/src/cow/slot_index.hpp"
#include "ifmap/db/item.hpp"
#include "ifmap/db/uuid.hpp"

namespace ifmap_v1::db {

/// Identifies a node in any store.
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

  /// The ends of a link must be in the same order.
  bool operator==(const ItemKey&) const = default;
};

inline NodeKey key_of(const NodeId& id) { return {id.type, id.name}; }
inline NodeId id_of(NodeKey key) { return {std::string{key.type}, std::string{key.name}}; }
/// Uses the memory of `id` again.
inline void assign(NodeId& id, NodeKey key) {
  id.type = key.type;
  id.name = key.name;
}
ItemKey key_of(const Item& item);
/// With no value.
Item name_of(const ItemKey& key);
LinkId link_id(const ItemKey& key);

/// `kind` is a node's type, or the namespace of a metadata name.
Hash hash_of(std::string_view name, std::string_view kind);
inline Hash hash_of(NodeKey key) { return hash_of(key.name, key.type); }
Hash hash_of(Uuid uuid);
/// A hash of all 64 bits, for sums that stand for a set of numbers.
std::uint64_t scrambled(std::uint64_t number);

}  // namespace ifmap_v1::db
