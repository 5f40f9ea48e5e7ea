#pragma once

#include <cstddef>

#include "ifmap/namespace.hpp"

namespace ifmap_v1::bench {

/// Prints a table of what a standby saves and what it costs, between two servers with this many items.
void measure_standby(std::size_t items);

}  // namespace ifmap_v1::bench
