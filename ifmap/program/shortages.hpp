#pragma once

#include <exception>

#include "ifmap/namespace.hpp"

namespace ifmap_v1::cli {

/// Makes the most of a limit on the address space, and has a shortage that no one catches end the program as
/// below, and not with a crash. Call it before any thread is started.
void prepare_for_shortages();

/// If memory or threads have run out, it says so and ends the process with status 2. It needs no memory.
void end_if_it_is_a_shortage(const std::exception& error);

}  // namespace ifmap_v1::cli
