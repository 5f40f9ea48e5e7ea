#pragma once

#include <cstddef>
#include <functional>

#include "ifmap/namespace.hpp"

namespace ifmap_v1::test {

/// Runs `work` with that many allocations, after which all of this thread's fail. Returns false if it has
/// thrown std::bad_alloc. Linking this replaces operator new for the whole program.
bool succeeds_with_allocations(std::size_t allowed, const std::function<void()>& work);

}  // namespace ifmap_v1::test
