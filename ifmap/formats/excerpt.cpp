#include "ifmap/formats/excerpt.hpp"

#include <algorithm>
#include <stdexcept>

#include <fnmatch.h>

#include "base/escape.hpp"
#include "ifmap/contrail_share.hpp"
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

}  // namespace

Excerpt::Excerpt(const db::View& view, const Selector& selector) {
  if (std::optional<db::Reach> reach = reach_of(selector)) {
    Region region{view, std::move(*reach)};
    centres = region.centres();
    nodes = region.nodes();
    links = region.links();
    if (!selector.share.empty()) share = std::move(region);
  } else {
    nodes = view.nodes();
    links = view.links();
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

std::optional<db::Reach> reach_of(const Selector& selector) {
  if (selector.share.empty()) {
    if (selector.around.empty()) return std::nullopt;
    return db::Reach::around(centres_called(selector.around), selector.depth);
  }
  if (!selector.around.empty()) throw std::invalid_argument{"give either around or share, not both"};
  constexpr std::string_view type = "virtual-router:";
  const std::size_t name_begins = selector.share.starts_with(type) ? type.size() : 0;
  db::Reach reach = db::Reach::of(contrail_share(selector.share.substr(name_begins)));
  reach.centres.uuid = if_well_formed(db::Uuid::parse, selector.share);
  reach.centres.uuid_type = "virtual-router";
  return reach;
}

void refuse_unknown_centre(const db::View& view, const Selector& selector) {
  if (selector.share.empty())
    throw std::invalid_argument{"no node has the name or the UUID '" + printable(selector.around) + "'"};
  std::string problem = "no virtual-router has the name or the UUID '" + printable(selector.share) + "'";
  // People know a router by its host name, which is only the end of its name.
  const std::vector<db::Node> routers = view.nodes("virtual-router");
  const auto similar = std::ranges::find_if(
      routers, [&](db::Node router) { return router.name().find(selector.share) != std::string_view::npos; });
  if (similar != routers.end()) problem += "; there is '" + printable(similar->name()) + "'";
  throw std::invalid_argument{problem};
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
