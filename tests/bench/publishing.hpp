#pragma once

#include <cstddef>

#include "ifmap/namespace.hpp"

namespace ifmap_v1::bench {

/// Prints what a digest adds to a cold sync, and what one edit through a Publisher costs.
void measure_publishing(std::size_t items);

}  // namespace ifmap_v1::bench
