#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ifmap/db/graph.hpp"

namespace ifmap_v1::db {

/// The nodes that a subgraph is around: those of the first of these that the graph has.
struct Centres {
  std::optional<NodeId> id = {};
  std::optional<Uuid> uuid = {};
  std::optional<std::string> name = {};  ///< Of any type.
};

/// Who gets a feed's changes, and in what form.
struct Consumer {
  OnChanges on_changes;
  Executor executor = {};
  // As in Filter.
  std::size_t most_per_call = 0;
  bool only_changed_properties = false;
  /// A further test, on the delivering thread. It sees a change before its values are filled in.
  std::function<bool(const Change&)> admits = {};
};

/// What the rest of the project needs of a graph, beyond its public interface.
struct Access {
  static Feed subscribe(const Graph& graph, const Filter& filter, Consumer consumer);
  /// To the nodes within `depth` links of the centres, and all the links among them.
  static Feed subscribe_around(const Graph& graph, Centres centres, std::size_t depth, Consumer consumer);
  /// Sorted.
  static std::vector<Node> find(const View& view, const Centres& centres);
};

}  // namespace ifmap_v1::db
