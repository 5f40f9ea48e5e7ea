#include "ifmap/introspection/queries.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "base/number.hpp"
#include "ifmap/formats/excerpt.hpp"
#include "ifmap/formats/json.hpp"
#include "ifmap/formats/json_document.hpp"
#include "ifmap/introspection/report.hpp"

namespace ifmap_v1::introspection {
namespace {

namespace json = boost::json;

std::string parameter(const http::Target& target, std::string_view name) {
  const auto found = target.query.find(name);
  return found == target.query.end() ? std::string{} : found->second;
}

std::size_t limit_in(const http::Target& target) {
  constexpr std::size_t most = 10'000;
  const std::string text = parameter(target, "limit");
  const std::size_t limit = text.empty() ? 100 : number_in<std::size_t>(text).value_or(0);
  if (limit == 0 || limit > most) throw Refusal{400, "limit must be from 1 to " + std::to_string(most)};
  return limit;
}

/// The first `limit` of all that is offered and comes after a cursor. It needs no index and no full sort, and
/// the cursor, being a key, stays right while the graph changes.
template <class Handle, std::size_t Parts>
class Page {
 public:
  /// Only the last part may hold a colon.
  using Key = std::array<std::string_view, Parts>;

  explicit Page(const http::Target& target) : limit_{limit_in(target)}, cursor_{parameter(target, "after")} {
    std::string_view rest = cursor_;
    for (std::size_t part = 0; part + 1 < Parts; ++part) {
      after_.at(part) = rest.substr(0, rest.find(':'));
      rest.remove_prefix(std::min(after_.at(part).size() + 1, rest.size()));
    }
    after_.back() = rest;
  }
  Page(const Page&) = delete;
  Page& operator=(const Page&) = delete;
  ~Page() = default;

  void offer(const Key& key, Handle handle) {
    ++total_;
    if (!cursor_.empty() && key <= after_) return;
    if (first_.size() > limit_ && key > first_.rbegin()->first) return;
    first_.emplace(key, handle);
    if (first_.size() > limit_ + 1) first_.erase(std::prev(first_.end()));
  }

  json::object reply(std::string_view name, const auto& to_json) {
    json::value next;
    if (first_.size() > limit_) {
      first_.erase(std::prev(first_.end()));
      std::string cursor;
      for (const std::string_view part : first_.rbegin()->first) cursor.append(":").append(part);
      next = cursor.substr(1);
    }
    json::array elements;
    for (const auto& [key, handle] : first_) elements.push_back(to_json(handle));
    return {{"total", total_}, {"next", std::move(next)}, {name, std::move(elements)}};
  }

 private:
  std::size_t limit_;
  std::string cursor_;
  Key after_;
  std::multimap<Key, Handle>
      first_;  ///< With one more than the limit, which shows that there is a next page.
  std::size_t total_ = 0;
};

json::object id_json(formats::NodeOrder id) { return {{"type", id.first}, {"name", id.second}}; }
json::object counts_json(const auto& counts) { return json::object(counts.begin(), counts.end()); }

db::Node node_in(const db::View& view, const http::Target& target) {
  if (const std::optional<db::Node> node = view.find(parameter(target, "type"), parameter(target, "name")))
    return *node;
  throw Refusal{404, "no node has this type and name"};
}

bool has_in_any_case(std::string_view text, const std::string& part, std::string& buffer) {
  return strcasestr(buffer.assign(text).c_str(), part.c_str()) != nullptr;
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
  const std::map<std::string, db::NamedSubgraph> named = db::Access::named_subgraphs(graph);
  const auto found = named.find(name);
  if (found == named.end()) throw Refusal{404, "no subgraph has this name"};
  subgraph.emplace(view, *found->second.reach);
}

json::object query_subgraphs(const db::Graph& graph, const http::Target& target) {
  const std::map<std::string, db::NamedSubgraph> named = db::Access::named_subgraphs(graph);
  const std::string search = parameter(target, "search");
  Page<const std::string*, 2> page{target};
  std::string buffer;
  for (const auto& [name, subgraph] : named) {
    if (has_in_any_case(name, search, buffer)) page.offer({urgency_of(subgraph.health), name}, &name);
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
  const std::string search = parameter(target, "search");
  const std::vector<db::Node> named =
      search.empty() ? std::vector<db::Node>{} : formats::nodes_called(scope.view, search);
  Page<db::Node, 2> page{target};
  std::string buffer;
  const auto offer = [&](db::Node node) {
    if (!type.empty() && node.type() != type) return;
    if (search.empty() || std::ranges::count(named, node) > 0 || has_in_any_case(node.name(), search, buffer))
      page.offer({node.type(), node.name()}, node);
  };
  if (scope.subgraph) {
    std::ranges::for_each(scope.subgraph->nodes(), offer);
  } else {
    scope.view.for_each_node(offer);
  }
  return page.reply("nodes", [](db::Node node) { return id_json(formats::order_of(node)); });
}

json::object query_node(const Scope& scope, const http::Target& target) {
  const db::Node node = node_in(scope.view, target);
  std::string text;
  formats::append_node_json(text, node);
  json::object reply = formats::parse_json(text).as_object();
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

json::object query_links(const Scope& scope, const http::Target& target) {
  const db::Node node = node_in(scope.view, target);
  const std::string type = parameter(target, "link_type");
  Page<db::Link, 3> page{target};
  for (const db::Link link : type.empty() ? node.links() : node.links(type)) {
    if (scope.has(link)) page.offer({link.type(), link.other(node).type(), link.other(node).name()}, link);
  }
  return page.reply("links", [&](db::Link link) {
    return json::object{{"type", link.type()},
                        {"data", formats::values_json(link.data())},
                        {"peer", id_json(formats::order_of(link.other(node)))},
                        {"local", db::Access::is_local(link)}};
  });
}

json::object query_deletes(const Client& client, const http::Target& target) {
  const std::string after = parameter(target, "after");
  const std::optional<std::size_t> offset = after.empty() ? 0 : number_in<std::size_t>(after);
  if (!offset) throw Refusal{400, "after must be what an earlier page gave as next"};
  const std::string given = parameter(target, "server");
  const std::string server = given.empty() ? client.status().server : given;
  const db::DeletesPage page{parameter(target, "type"), *offset, limit_in(target) + 1};
  const Result<std::vector<db::Item>> items = client.pending_deletes(server, page);
  if (!items) throw Refusal{404, items.error().message};

  json::array deletes;
  for (const db::Item& item : std::span{items.value()}.first(std::min(items->size(), page.limit - 1))) {
    deletes.push_back(json::object{
        {"node", id_json(formats::order_of(item.node))},
        {"peer", item.peer ? json::value(id_json(formats::order_of(*item.peer))) : json::value{}},
        {"name", item.metadata.name}});
  }
  std::size_t total = 0;
  std::string hold;
  for (const SessionStatus& session : client.status().sessions) {
    if (session.server != server) continue;
    hold = session.hold;
    for (const auto& [type, count] : session.deletes_by_type) {
      if (page.type.empty() || type == page.type) total += count;
    }
  }
  const json::value next =
      items->size() == page.limit ? json::value(std::to_string(*offset + deletes.size())) : json::value{};
  return {
      {"server", server}, {"hold", hold}, {"total", total}, {"next", next}, {"deletes", std::move(deletes)}};
}

}  // namespace ifmap_v1::introspection
