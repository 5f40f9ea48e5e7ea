#pragma once

#include <optional>
#include <variant>

#include "ifmap/db/graph.hpp"
#include "ifmap/db/uuid.hpp"

namespace ifmap_v1::db {

/// A node by its name, or whichever node has this UUID.
using End = std::variant<NodeId, Uuid>;

/// A property or, with a `peer`, a link. One with a UUID is in the graph while some node has that UUID.
struct LocalItem {
  End node;
  std::optional<End> peer;
  Metadata metadata;  ///< Single-valued.
};

/// Puts the application's own items into a graph, such as the link from a vRouter to a VM that an agent
/// reports.
///
/// They survive every audit, are never missing and are not saved. An item that a server has too shows the
/// server's value, and goes when both have let it go.
///
/// Any thread may call it, also from a callback. A thread that holds a view sees the change once it has
/// closed all of them. A call that throws has changed nothing.
class Local {
 public:
  explicit Local(Graph& graph) : graph_{graph.state_.get()} {}

  /// Adds the item, or replaces its value.
  void add(const LocalItem& item) const;
  /// Takes back what add() was given with the same ends and name.
  void remove(const LocalItem& item) const;

 private:
  GraphState* graph_;
};

}  // namespace ifmap_v1::db
