#pragma once

#include "ifmap/db/graph.hpp"
#include "ifmap/reconcile/device.hpp"

namespace ifmap_v1::l2gw {

// All that a physical router's configuration depends on: a subgraph, and the nodes of one type.
db::Walk walk_from(const std::string& router);
inline constexpr const char* vrouter_settings = "global-vrouter-config";

struct Desired {
  reconcile::Objects objects;
  /// What the graph asks for in vain.
  std::set<std::string> remarks;
};

/// What the graph says that the router's device should hold. It is worked out whole each time, so whatever is
/// derived from an object comes back when the object does.
Desired desired_for(const db::View& view, const std::string& router, bool is_synced);

}  // namespace ifmap_v1::l2gw
