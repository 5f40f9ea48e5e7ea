#pragma once

#include <cstddef>

#include "ifmap/source_of_truth.hpp"

namespace ifmap_v1::bench {

/// The processor time, in seconds, of one edit that two servers send, while both lack this many of the
/// graph's 200,000 items, and the source of truth says `word` of those. It runs the decisions alone, with no
/// sockets.
double commit_beside_disputes(std::size_t disputes, Existence word);

}  // namespace ifmap_v1::bench
