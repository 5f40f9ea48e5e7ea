#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "ifmap/selector.hpp"
#include "ifmap/snapshot.hpp"

// What `dump --share` has beyond a filter. Both throw std::invalid_argument for a name that means nothing.
namespace ifmap_v1::cli {

/// Links the router to these virtual machines, as a control-node does when the router's agent reports them.
/// Warns if the router then has none.
void add_machines(Snapshot& snapshot, const Selector& share, const std::vector<std::string>& machines);

/// Writes the path by which each node of this name is in the share. False if none of them is.
bool write_why(std::ostream& out, const Snapshot& snapshot, const Selector& share, const std::string& name);

}  // namespace ifmap_v1::cli
