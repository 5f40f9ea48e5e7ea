#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ifmap/db/item.hpp"

namespace ifmap_v1::mock {

/// Exactly `count` items shaped like Contrail's configuration: routers, projects, networks with their routing
/// instances and route targets, and virtual machines with their interfaces and addresses.
///
/// Every prefix is connected to the root, and is what a smaller count gives with the same seed.
std::vector<db::Item> generate(std::size_t count, std::uint64_t seed = 1);

}  // namespace ifmap_v1::mock
