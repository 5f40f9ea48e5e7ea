#pragma once

#include <functional>
#include <span>
#include <vector>

#include "db/internal/pinned.hpp"

namespace ifmap_v1::db {

/// Finds the values that no chain of links joins to a root, in one state of a graph after another.
///
/// It remembers for each node a link that has led towards the root. Those are only hints, which are checked
/// as they are followed. So a small change costs a few steps, however large the graph is.
class Reachability {
 public:
  using Visit = std::function<void(const Item&)>;

  explicit Reachability(NodeId root) : root_{std::move(root)} {}

  void for_each_cut_off(const Pinned& graph, const Visit& visit) { for_each_cut_off(graph.store(), visit); }
  void for_each_cut_off(const Store& store, const Visit& visit);
  /// Only in the parts that hold one of these nodes. A node that the graph lacks is skipped.
  void for_each_cut_off(const Pinned& graph, std::span<const NodeId> nodes, const Visit& visit);

 private:
  NodeId root_;
  Pinned::Places ways_up_;  ///< By node.
};

/// Of what the root reaches, which is what a subscriber would get.
Digest reachable_digest(const Store& store, const NodeId& root);

}  // namespace ifmap_v1::db
