#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

#include "ifmap/namespace.hpp"

namespace ifmap::db {

/// Names a node. The name is opaque, and unique only within its type.
struct NodeId {
  std::string type;
  std::string name;

  auto operator<=>(const NodeId&) const = default;
};

/// What a metadata element holds, as canonical XML: equal values have equal text.
struct Value {
  std::string attributes;  ///< Sorted, each with a space before it: ` unit="s"`.
  std::string content;     ///< What stands between the tags: `<uuid>...</uuid>`, or escaped text.

  /// The text directly inside the element, unescaped.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool empty() const { return attributes.empty() && content.empty(); }

  auto operator<=>(const Value&) const = default;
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
  Value value;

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

}  // namespace ifmap::db
