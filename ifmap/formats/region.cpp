#include "ifmap/formats/region.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>

namespace ifmap_v1::formats {

Region::Region(const db::View& view, db::Reach reach)
    : reach_{std::move(reach)}, centres_{db::Access::find(view, reach_.centres)} {
  for (const db::Node centre : centres_) members_.emplace(order_of(centre), Step{std::nullopt, centre});
  std::vector<db::Node> rim = centres_;
  for (std::size_t distance = 0; distance < reach_.depth && !rim.empty(); ++distance) {
    std::ranges::sort(rim, {}, node_order);  // Of two paths of one length, the first by name is taken.
    for (const db::Node node : std::exchange(rim, {})) {
      for (const db::Link link : followed_from(node)) {
        const db::Node next = link.other(node);
        if (members_.emplace(order_of(next), Step{link, next}).second) rim.push_back(next);
      }
    }
  }
}

std::vector<db::Link> Region::followed_from(db::Node node) const {
  const auto types = reach_.followed_from(node.type());
  if (!types) return node.links();
  std::vector<db::Link> links;
  for (const std::string& type : *types) std::ranges::copy(node.links(type), std::back_inserter(links));
  return links;
}

std::vector<db::Node> Region::nodes() const {
  std::vector<db::Node> nodes;
  nodes.reserve(members_.size());
  for (const auto& [order, step] : members_) nodes.push_back(step.node);
  return nodes;
}

std::vector<db::Link> Region::links() const {
  std::vector<db::Link> links;
  for (const auto& [order, step] : members_) {
    for (const db::Link link : step.node.links()) {
      if (link.ends()[0] == step.node && has(link)) links.push_back(link);
    }
  }
  std::ranges::sort(links, [](db::Link a, db::Link b) {
    const auto order = [](db::Link link) {
      return std::tuple{link.type(), order_of(link.ends()[0]), order_of(link.ends()[1])};
    };
    return order(a) == order(b) ? a.id() < b.id() : order(a) < order(b);
  });
  return links;
}

bool Region::has(db::Link link) const {
  const auto [one, other] = link.ends();
  return has(one) && has(other) && reach_.holds_link(link.type(), one.type(), other.type());
}

std::vector<Region::Step> Region::path_to(db::Node node) const {
  if (!has(node)) return {};
  std::vector<Step> path{entrance(node)};
  while (const std::optional<db::Link> link = path.back().link)
    path.push_back(entrance(link->other(path.back().node)));
  std::ranges::reverse(path);
  return path;
}

}  // namespace ifmap_v1::formats
