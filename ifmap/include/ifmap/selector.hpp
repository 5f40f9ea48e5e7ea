#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "ifmap/db/graph.hpp"

namespace ifmap_v1 {

/// Chooses a part of a graph, the way people ask for one. A node must pass every test that is given. A link
/// is chosen if both of its ends are, or if its own type is listed and the other tests let it pass.
struct Selector {
  /// Of nodes or of links.
  std::vector<std::string> types = {};
  /// A shell pattern for a node's whole name, such as `*:demo:*`. A link needs it to fit one end.
  std::string name = {};
  /// Only what is within `depth` links of this: `TYPE:NAME`, a UUID, or a name that nodes of any type may
  /// have.
  std::string around = {};
  std::size_t depth = 1;
  /// Only what contrail_share() gives this virtual-router, by its name or UUID. Not together with `around`.
  std::string share = {};

  [[nodiscard]] bool is_everything() const {
    return types.empty() && name.empty() && around.empty() && share.empty();
  }
};

/// As Graph::subscribe(). What enters the selection is added, and what leaves it is deleted.
/// `most_per_call` is as in db::Filter.
db::Feed subscribe(const db::Graph& graph, Selector selector, db::OnChanges on_changes,
                   std::size_t most_per_call = 0);

}  // namespace ifmap_v1
