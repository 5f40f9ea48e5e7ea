#pragma once

#include <cstddef>
#include <vector>

#include "ifmap/namespace.hpp"

namespace ifmap_v1::bench {

/// The seconds that one byte takes to another process and back, over TCP on loopback, with a pause before
/// each. It is what the machine alone adds to a latency.
std::vector<double> time_round_trips(std::size_t count);

}  // namespace ifmap_v1::bench
