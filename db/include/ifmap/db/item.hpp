#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>

#include "ifmap/db/value.hpp"

namespace ifmap_v1::db {

/// Names a node. The name is opaque, and unique only within its type.
struct NodeId {
  std::string type;
  std::string name;

  auto operator<=>(const NodeId&) const = default;
};

/// Names a link.
struct LinkId {
  std::string type;
  std::array<NodeId, 2> ends;  ///< Sorted.
  std::string xml_namespace;

  auto operator<=>(const LinkId&) const = default;
};

enum class Cardinality : std::uint8_t {
  single,  ///< A new value replaces the old one, and a delete needs only the name.
  multi,   ///< Values collect in a bag, and a delete takes one equal value out.
};

/// One named value. A bag appears as several of these with the same name.
struct Metadata {
  std::string name;
  std::string xml_namespace;
  Cardinality cardinality = Cardinality::single;
  Value value = {};

  /// The element without its namespace, for parsers that were generated from a schema.
  [[nodiscard]] std::string xml() const {
    return "<" + name + value.attributes + ">" + value.content + "</" + name + ">";
  }

  auto operator<=>(const Metadata&) const = default;
};

/// A property of `node` or, if there is a `peer`, a link between the two. The order of the ends means
/// nothing.
struct Item {
  NodeId node;
  std::optional<NodeId> peer;
  Metadata metadata;

  auto operator<=>(const Item&) const = default;
};

}  // namespace ifmap_v1::db
