#pragma once

#include <exception>

#include "ifmap/namespace.hpp"

namespace ifmap_v1::cli {

/// Under `ulimit -v`, threads then reserve little. Call it before any is started.
void spare_the_address_space();

/// If memory or threads have run out, it says so and ends the process with status 2. It needs no memory. An
/// exception that no one catches goes the same way.
void end_if_it_is_a_shortage(const std::exception& error);

}  // namespace ifmap_v1::cli
