#pragma once

// Linking this replaces operator new for the whole program.

#include <cstddef>
#include <functional>
#include <thread>

#include "ifmap/namespace.hpp"

namespace ifmap_v1::test {

/// Runs `work` with that many allocations, after which all of this thread's fail. Returns false if it has
/// thrown std::bad_alloc.
bool succeeds_with_allocations(std::size_t allowed, const std::function<void()>& work);

/// Fails that thread's next allocation of the size of a page of the graph, or more.
void fail_one_large_allocation(std::thread::id thread);

/// Fails the next allocation of that size or more, on whichever thread it is made.
void fail_one_allocation_of(std::size_t size);

}  // namespace ifmap_v1::test
