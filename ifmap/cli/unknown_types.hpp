#pragma once

#include <string>
#include <vector>

#include "ifmap/selector.hpp"

namespace ifmap_v1::cli {

/// Names each of the selector's types that none of the graphs has, and the nearest that one does. Empty if
/// there is none. A mistyped filter must not look like agreement, or like a quiet graph.
std::string unknown_types(const Selector& selector, const std::vector<const db::Graph*>& graphs);

}  // namespace ifmap_v1::cli
