#include "ifmap/formats/excerpt.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include <fnmatch.h>

#include "base/escape.hpp"
#include "ifmap/names.hpp"

namespace ifmap_v1::formats {
namespace {

bool is_listed(const Selector& selector, std::string_view type) {
  return std::ranges::find(selector.types, type) != selector.types.end();
}

bool fits(const Selector& selector, std::string_view name) {
  return selector.name.empty() || fnmatch(selector.name.c_str(), std::string{name}.c_str(), 0) == 0;
}

/// Nothing if `text` is not of the form that `parse` wants.
template <class Parsed>
std::optional<Parsed> if_well_formed(Parsed (*parse)(std::string_view), std::string_view text) {
  try {
    return parse(text);
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

std::vector<db::Node> within(const std::vector<db::Node>& centres, std::size_t depth) {
  const auto by_order = [](db::Node a, db::Node b) { return order_of(a) < order_of(b); };
  std::set<db::Node, decltype(by_order)> reached{centres.begin(), centres.end()};
  for (std::vector<db::Node> rim = centres; depth > 0 && !rim.empty(); --depth) {
    for (const db::Node node : std::exchange(rim, {})) {
      for (const db::Link link : node.links()) {
        if (reached.insert(link.other(node)).second) rim.push_back(link.other(node));
      }
    }
  }
  return {reached.begin(), reached.end()};
}

std::vector<db::Link> links_among(const std::vector<db::Node>& nodes) {
  std::vector<db::Link> links;
  for (const db::Node node : nodes) {
    for (const db::Link link : node.links()) {
      const auto [first, second] = link.ends();
      if (first == node && std::ranges::binary_search(nodes, order_of(second), {}, node_order))
        links.push_back(link);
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

}  // namespace

Excerpt::Excerpt(const db::View& view, const Selector& selector) {
  if (selector.around.empty()) {
    nodes = view.nodes();
    links = view.links();
  } else {
    centres = nodes_called(view, selector.around);
    nodes = within(centres, selector.depth);
    links = links_among(nodes);
  }
  if (selector.types.empty() && selector.name.empty()) return;
  std::erase_if(nodes, [&](db::Node node) { return !admits(selector, order_of(node)); });
  std::erase_if(links, [&](db::Link link) {
    const auto [one, other] = link.ends();
    return !admits(selector, link.type(), order_of(one), order_of(other));
  });
}

db::Counts Excerpt::counts() const {
  db::Counts counts{.nodes = nodes.size(), .links = links.size()};
  for (const db::Node node : nodes) {
    std::vector<db::Metadata> all = node.properties();
    const auto name = [](const db::Metadata& each) { return std::tie(each.name, each.xml_namespace); };
    counts.properties += all.size() - std::ranges::unique(all, {}, name).size();  // A bag counts once.
  }
  return counts;
}

db::Centres centres_called(std::string text) {
  return {if_well_formed(parse_node, text), if_well_formed(db::Uuid::parse, text), std::move(text)};
}

std::vector<db::Node> nodes_called(const db::View& view, const std::string& text) {
  return db::Access::find(view, centres_called(text));
}

void refuse_unknown_centre(const Selector& selector) {
  throw std::invalid_argument{"no node has the name or the UUID '" + printable(selector.around) + "'"};
}

bool admits(const Selector& selector, NodeOrder node) {
  return (selector.types.empty() || is_listed(selector, node.first)) && fits(selector, node.second);
}

bool admits(const Selector& selector, std::string_view link_type, NodeOrder one_end, NodeOrder other_end) {
  if (is_listed(selector, link_type))
    return fits(selector, one_end.second) || fits(selector, other_end.second);
  return admits(selector, one_end) && admits(selector, other_end);
}

}  // namespace ifmap_v1::formats
