#pragma once

#include <cstddef>
#include <future>

namespace ifmap_v1::db {

/// For std::async(), in work over so many nodes or items. Nothing else can be done until a first graph is
/// there, so a large one gets a second thread, if one can be had.
inline std::launch second_thread_if_large(std::size_t size) {
  return size > 10'000 ? std::launch::async | std::launch::deferred : std::launch::deferred;
}

}  // namespace ifmap_v1::db
