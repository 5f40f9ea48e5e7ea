#pragma once

#include <cstdint>
#include <optional>

#include <boost/json/object.hpp>

#include "base/http/url.hpp"
#include "ifmap/client.hpp"
#include "ifmap/formats/excerpt.hpp"
#include "ifmap/formats/region.hpp"
#include "ifmap/output.hpp"

// The routes under /graph and /deletes. Each gives one page, and throws Refusal.
namespace ifmap_v1::introspection {

inline boost::json::object id_json(formats::NodeOrder id) {
  return {{"type", id.first}, {"name", id.second}};
}

/// What a query is about: the whole graph, or the named subgraph that its parameter `subgraph` asks for.
struct Scope {
  Scope(const db::Graph& graph, const http::Target& target);

  template <class NodeOrLink>
  [[nodiscard]] bool has(NodeOrLink handle) const {
    return !subgraph || subgraph->has(handle);
  }

  db::View view;
  std::optional<formats::Region> subgraph;
};

boost::json::object query_subgraphs(const db::Graph& graph, const http::Target& target);
boost::json::object query_types(const Scope& scope);
boost::json::object query_nodes(const Scope& scope, const http::Target& target);
boost::json::object query_node(const Scope& scope, const http::Target& target, Secrets secrets);
boost::json::object query_links(const Scope& scope, const http::Target& target, Secrets secrets);

boost::json::object query_deletes(const Client& client, const http::Target& target);
boost::json::object query_deleted_objects(const Client& client, const http::Target& target);

}  // namespace ifmap_v1::introspection
