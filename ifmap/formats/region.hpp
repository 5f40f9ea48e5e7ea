#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "db/internal/access.hpp"

namespace ifmap_v1::formats {

/// What nodes are sorted by.
using NodeOrder = std::pair<std::string_view, std::string_view>;
inline NodeOrder order_of(db::Node node) { return {node.type(), node.name()}; }
inline NodeOrder order_of(const db::NodeId& id) { return {id.type, id.name}; }
inline constexpr auto node_order = [](db::Node node) { return order_of(node); };

/// What a subgraph holds in one view, and how each node got into it. It is valid while the view lives.
class Region {
 public:
  Region(const db::View& view, db::Reach reach);

  // All three are in the view's orders.
  [[nodiscard]] const std::vector<db::Node>& centres() const { return centres_; }
  [[nodiscard]] std::vector<db::Node> nodes() const;
  [[nodiscard]] std::vector<db::Link> links() const;

  [[nodiscard]] bool has(db::Node node) const { return members_.contains(order_of(node)); }
  [[nodiscard]] bool has(db::Link link) const;

  struct Step {
    std::optional<db::Link> link;  ///< Nothing for a centre.
    db::Node node;
  };
  /// The last step of path_to(), for a node that it has.
  [[nodiscard]] const Step& entrance(db::Node node) const { return members_.at(order_of(node)); }
  /// A shortest one from a centre, and the same one in equal graphs. Empty if it does not have the node.
  [[nodiscard]] std::vector<Step> path_to(db::Node node) const;

 private:
  [[nodiscard]] std::vector<db::Link> followed_from(db::Node node) const;

  db::Reach reach_;
  std::vector<db::Node> centres_;
  std::map<NodeOrder, Step> members_;
};

}  // namespace ifmap_v1::formats
