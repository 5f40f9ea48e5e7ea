#pragma once

#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "ifmap/db/view.hpp"

namespace ifmap_v1::protocol {

/// What a subscription without a limit on its depth would cover.
struct Extent {
  std::size_t nodes = 0;
  std::size_t depth = 0;  ///< In links, to the farthest node.
};

inline Extent extent_from(const db::NodeId& root, const db::View& view) {
  std::set<std::pair<std::string_view, std::string_view>> reached;
  std::vector<db::Node> next_level;
  const auto reach = [&](db::Node node) {
    if (reached.emplace(node.type(), node.name()).second) next_level.push_back(node);
  };
  if (const std::optional<db::Node> start = view.find(root.type, root.name)) reach(*start);
  std::size_t depth = 0;
  while (true) {
    for (const db::Node node : std::exchange(next_level, {})) {
      for (const db::Link link : node.links()) reach(link.other(node));
    }
    if (next_level.empty()) return {reached.size(), depth};
    ++depth;
  }
}

}  // namespace ifmap_v1::protocol
