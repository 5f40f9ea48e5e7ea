#include "ifmap/introspection/queries.hpp"

#include <algorithm>
#include <map>

#include "ifmap/contrail/secrets.hpp"
#include "ifmap/formats/excerpt.hpp"
#include "ifmap/formats/json.hpp"
#include "ifmap/formats/json_document.hpp"
#include "ifmap/introspection/paging.hpp"
#include "ifmap/introspection/report.hpp"
#include "ifmap/introspection/search.hpp"

namespace ifmap_v1::introspection {
namespace {

namespace json = boost::json;

json::object counts_json(const auto& counts) { return json::object(counts.begin(), counts.end()); }

db::Node node_in(const db::View& view, const http::Target& target) {
  if (const std::optional<db::Node> node = view.find(parameter(target, "type"), parameter(target, "name")))
    return *node;
  throw Refusal{404, "no node has this type and name"};
}

/// Sorts first the subgraph that blocks its thread, then those that fail, then those that are behind.
std::string_view urgency_of(const db::FeedHealth& health) {
  if (health.time_in_call >= noticeable_delay) return "1";
  if (health.failing > 0) return "2";
  return health.lag >= noticeable_delay ? "3" : "4";
}

json::value path_json(const formats::Region& subgraph, db::Node node) {
  if (!subgraph.has(node)) return {};
  json::array path;
  for (const auto& [link, next] : subgraph.path_to(node)) {
    path.push_back(json::object{{"link", link ? json::value(link->type()) : json::value{}},
                                {"local", link && db::Access::is_local(*link)},
                                {"node", id_json(formats::order_of(next))}});
  }
  return path;
}

}  // namespace

Scope::Scope(const db::Graph& graph, const http::Target& target) : view{graph.read()} {
  const std::string name = parameter(target, "subgraph");
  if (name.empty()) return;
  const std::shared_ptr<const db::Reach> reach = db::Access::reach_named(graph, name);
  if (!reach) throw Refusal{404, "no subgraph has this name"};
  subgraph.emplace(view, *reach);
}

json::object query_subgraphs(const db::Graph& graph, const http::Target& target) {
  const std::map<std::string, db::NamedSubgraph> named = db::Access::named_subgraphs(graph);
  const Search search{parameter(target, "search")};
  Page<const std::string*, 2> page{target};
  for (const auto& [name, subgraph] : named) {
    if (search.is_in(name)) page.offer({urgency_of(subgraph.health), name}, &name);
  }
  const db::View view = graph.read();
  return page.reply("subgraphs", [&](const std::string* name) {
    const db::NamedSubgraph& subgraph = named.at(*name);
    const std::vector<db::Node> centres = db::Access::find(view, subgraph.reach->centres);
    json::object entry = health_json(subgraph.health);
    entry["name"] = *name;
    entry["start"] = centres.empty() ? json::value{} : id_json(formats::order_of(centres.front()));
    return entry;
  });
}

json::object query_types(const Scope& scope) {
  db::TypeCounts counts;
  if (scope.subgraph) {
    for (const db::Node node : scope.subgraph->nodes()) ++counts.nodes[std::string{node.type()}];
    for (const db::Link link : scope.subgraph->links()) ++counts.links[std::string{link.type()}];
  } else {
    counts = scope.view.counts_by_type();
  }
  return {{"nodes", counts_json(counts.nodes)}, {"links", counts_json(counts.links)}};
}

json::object query_nodes(const Scope& scope, const http::Target& target) {
  const std::string type = parameter(target, "type");
  const Search search{parameter(target, "search")};
  Page<db::Node, 2> page{target};
  const auto offer = [&](db::Node node) {
    if (!type.empty() && node.type() != type) return;
    if (search.finds(node.type(), node.name()) || (search.may_begin_a_uuid() && search.begins(node.uuid())))
      page.offer({node.type(), node.name()}, node);
  };
  if (scope.subgraph) {
    std::ranges::for_each(scope.subgraph->nodes(), offer);
  } else {
    scope.view.for_each_node(offer);
  }
  return page.reply("nodes", [](db::Node node) { return id_json(formats::order_of(node)); });
}

json::object query_node(const Scope& scope, const http::Target& target, Secrets secrets) {
  const db::Node node = node_in(scope.view, target);
  json::value properties = json::object{};
  formats::for_each_name(node.properties(),
                         [&](const std::string& name, std::span<const db::Metadata> values) {
                           properties.as_object()[name] = formats::values_json(values);
                         });
  if (secrets == Secrets::masked) contrail::mask_secrets(properties);
  json::object reply = id_json(formats::order_of(node));
  reply["properties"] = std::move(properties);
  const std::optional<db::Uuid> uuid = node.uuid();
  reply["uuid"] = uuid ? json::value(uuid->to_string()) : json::value{};
  std::map<std::string_view, std::size_t> links;
  for (const db::Link link : node.links()) {
    if (scope.has(link)) ++links[link.type()];
  }
  reply["links"] = counts_json(links);
  const std::vector<std::string_view> local = db::Access::local_properties(node);
  reply["local_properties"] = json::array(local.begin(), local.end());
  if (scope.subgraph) reply["path"] = path_json(*scope.subgraph, node);
  return reply;
}

json::object query_links(const Scope& scope, const http::Target& target, Secrets secrets) {
  const db::Node node = node_in(scope.view, target);
  const std::string type = parameter(target, "link_type");
  Page<db::Link, 3> page{target};
  for (const db::Link link : type.empty() ? node.links() : node.links(type)) {
    if (scope.has(link)) page.offer({link.type(), link.other(node).type(), link.other(node).name()}, link);
  }
  return page.reply("links", [&](db::Link link) {
    json::value data = formats::values_json(link.data());
    if (secrets == Secrets::masked) contrail::mask_secrets(data, link.type());
    return json::object{{"type", link.type()},
                        {"data", std::move(data)},
                        {"peer", id_json(formats::order_of(link.other(node)))},
                        {"local", db::Access::is_local(link)}};
  });
}

}  // namespace ifmap_v1::introspection
