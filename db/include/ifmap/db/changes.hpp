#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "ifmap/db/fields.hpp"
#include "ifmap/db/item.hpp"

namespace ifmap_v1::db {

enum class ChangeKind : std::uint8_t { added, changed, deleted };

/// A node came, went, or has other properties. `before` and `after` hold all of them, sorted.
struct NodeChange {
  ChangeKind kind = ChangeKind::added;
  NodeId id;
  std::vector<Metadata> before = {};
  std::vector<Metadata> after = {};
  /// This is no edit. It has a new UUID, or it went and came back since the consumer last
  /// heard.
  bool replaced = false;

  /// The names of the properties that have come, gone or changed.
  [[nodiscard]] std::set<std::string> changed_properties() const;
  [[nodiscard]] Fields fields_before() const { return {id, before}; }
  [[nodiscard]] Fields fields_after() const { return {id, after}; }

  bool operator==(const NodeChange&) const = default;
};

/// A link came, went, or carries other data. `before` and `after` are as Link::data() gives them.
struct LinkChange {
  ChangeKind kind = ChangeKind::added;
  LinkId id;
  std::vector<Metadata> before = {};
  std::vector<Metadata> after = {};
  /// It went and came back since the consumer last heard.
  bool replaced = false;

  [[nodiscard]] Fields fields_before() const { return {id, before}; }
  [[nodiscard]] Fields fields_after() const { return {id, after}; }

  bool operator==(const LinkChange&) const = default;
};

using Change = std::variant<NodeChange, LinkChange>;

/// The whole difference between two committed states. Applied in order, it never leaves a link without its
/// nodes: deleted links come first, then the nodes, then the other links. It owns its data.
using Changes = std::vector<Change>;

/// Selects nodes by `types` and links by `link_types`. With both empty it selects everything.
struct Filter {
  std::vector<std::string> types = {};
  std::vector<std::string> link_types = {};
  /// Unless it is 0, a larger difference comes in several calls, in order. Use it to keep the first call from
  /// copying a whole graph, if the consumer can bear to be between two states from one call to the next.
  std::size_t most_per_call = 0;
  /// `before` and `after` of an edited node hold only the values that differ, so an edit costs the same
  /// however many properties the node has.
  bool only_changed_properties = false;
};

/// Selects a subgraph: from `start`, follow at each type of node only the listed types of link.
struct Walk {
  NodeId start;
  std::map<std::string, std::vector<std::string>, std::less<>> follow;
  /// Hold every link whose two ends are in the subgraph, and not only those that are followed.
  bool all_links = false;
};

}  // namespace ifmap_v1::db
