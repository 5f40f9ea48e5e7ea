#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "db/internal/access.hpp"
#include "ifmap/selector.hpp"

namespace ifmap_v1::formats {

/// What a Selector chooses from one view, in the view's orders.
struct Excerpt {
  Excerpt(const db::View& view, const Selector& selector);

  [[nodiscard]] db::Counts counts() const;

  std::vector<db::Node> centres;  ///< What `around` names.
  std::vector<db::Node> nodes;
  std::vector<db::Link> links;
};

/// What nodes are sorted by.
using NodeOrder = std::pair<std::string_view, std::string_view>;
inline NodeOrder order_of(db::Node node) { return {node.type(), node.name()}; }
inline NodeOrder order_of(const db::NodeId& id) { return {id.type, id.name}; }
inline constexpr auto node_order = [](db::Node node) { return order_of(node); };

/// Each way in which the text can be read: as `TYPE:NAME`, as a UUID and as a bare name.
db::Centres centres_called(std::string text);
/// The nodes that `TYPE:NAME`, a UUID or a bare name stands for.
std::vector<db::Node> nodes_called(const db::View& view, const std::string& text);
[[noreturn]] void refuse_unknown_centre(const Selector& selector);

// The tests of a selector, apart from `around`.
bool admits(const Selector& selector, NodeOrder node);
bool admits(const Selector& selector, std::string_view link_type, NodeOrder one_end, NodeOrder other_end);

}  // namespace ifmap_v1::formats
