#pragma once

#include "ifmap/db/graph.hpp"
#include "ifmap/reconcile/device.hpp"

namespace l2gw {

/// All that a physical router's configuration depends on.
ifmap::db::Walk walk_from(const std::string& router);

/// What the graph says that the router's device should hold. It is worked out whole each time, so whatever is
/// derived from an object comes back when the object does.
ifmap::reconcile::Objects desired_for(const ifmap::db::View& view, const std::string& router);

}  // namespace l2gw
