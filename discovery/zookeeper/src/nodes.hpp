#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "discovery/zookeeper/src/keeper.hpp"

// Both throw Trouble.
namespace ifmap_v1::zookeeper {

enum class Watch : std::uint8_t { no, yes };

/// Nothing if the node does not exist.
std::optional<std::vector<std::string>> children_of(zhandle_t* handle, const std::string& path, Watch watch);

/// With its parents. A protected node can be read by all, and written only by our user.
void create_node(zhandle_t* handle, const std::string& path, const std::string& content, int mode,
                 bool is_protected);

}  // namespace ifmap_v1::zookeeper
