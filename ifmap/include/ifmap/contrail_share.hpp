#pragma once

#include <string>

#include "ifmap/db/changes.hpp"

namespace ifmap_v1 {

/// What Contrail 3.2's control-node sends to one vRouter, for Graph::subscribe_subgraph(). `router` is the
/// name of a virtual-router, such as `default-global-system-config:compute-1`. The virtual machines that its
/// agent reports are yours to add, as local `virtual-router-virtual-machine` links.
db::Walk contrail_share(std::string router);

}  // namespace ifmap_v1
