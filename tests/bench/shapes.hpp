#pragma once

#include "ifmap/namespace.hpp"

namespace ifmap_v1::bench {

/// Prints what graphs of awkward shapes cost at two sizes. False if a cost has grown faster than its job.
bool measure_shapes();

}  // namespace ifmap_v1::bench
