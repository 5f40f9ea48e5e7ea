#pragma once

#include <cstdint>

#include "db/internal/pinned.hpp"

namespace ifmap_v1::publisher {

/// One generation of the graph, as every server should have it. The root reaches all of it.
struct Goal {
  db::Pinned graph;
  std::uint64_t generation = 0;
  db::Digest digest;
};

}  // namespace ifmap_v1::publisher
