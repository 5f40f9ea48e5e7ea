#pragma once

#include <set>

#include "tests/support/items.hpp"

namespace ifmap_v1::test {

/// The subgraph's items and its number of nodes, by a walk that shares nothing with the library's.
inline std::pair<Items, std::size_t> fresh_walk(const db::View& view, const db::Walk& walk) {
  std::set<db::NodeId> nodes;
  std::vector<db::Link> links;
  if (view.find(walk.start.type, walk.start.name)) nodes.insert(walk.start);
  for (std::size_t known = SIZE_MAX; std::exchange(known, nodes.size()) != nodes.size();) {
    links.clear();
    for (const db::Link each : view.links()) {
      const db::LinkId id = each.id();
      const auto is_member = [&](const db::NodeId& end) { return nodes.contains(end); };
      const auto is_followed_from = [&](const db::NodeId& end) {
        return is_member(end) && walk.follow.contains(end.type) &&
               std::ranges::count(walk.follow.at(end.type), id.type) > 0;
      };
      const bool is_among_members = walk.all_links && std::ranges::all_of(id.ends, is_member);
      if (!is_among_members && std::ranges::none_of(id.ends, is_followed_from)) continue;
      links.push_back(each);
      nodes.insert(id.ends.begin(), id.ends.end());
    }
  }
  std::vector<db::Node> members = view.nodes();
  std::erase_if(members, [&](db::Node node) { return !nodes.contains(node.id()); });
  return {items_of(members, links), nodes.size()};
}

}  // namespace ifmap_v1::test
