#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ifmap/discovery/source.hpp"

namespace ifmap_v1::discovery {

/// A fixed list, tried in the order given. Throws std::invalid_argument unless it holds only https URLs.
std::shared_ptr<Source> static_list(const std::vector<std::string>& urls);

}  // namespace ifmap_v1::discovery
