#include <algorithm>
#include <map>

#include "db/internal/losses.hpp"
#include "ifmap/client/client_access.hpp"
#include "ifmap/introspection/paging.hpp"
#include "ifmap/introspection/queries.hpp"
#include "ifmap/introspection/search.hpp"

namespace ifmap_v1::introspection {
namespace {

namespace json = boost::json;
using NodeLoss = db::Losses::OfNode;

std::string server_in(const http::Target& target, const Client& client) {
  const std::string given = parameter(target, "server");
  return given.empty() ? client.status().server : given;
}

SessionStatus session_with(const std::string& server, const Client& client) {
  const std::vector<SessionStatus> sessions = client.status().sessions;
  const auto found = std::ranges::find(sessions, server, &SessionStatus::server);
  return found == sessions.end() ? SessionStatus{} : *found;
}

json::value peer_json(const db::Item& item) {
  return item.peer ? json::value(id_json(formats::order_of(*item.peer))) : json::value{};
}

json::array lost_items_json(const db::Losses& losses, const db::NodeId& node) {
  constexpr std::size_t most = 100;
  json::array items;
  for (const db::Item& item : losses.items_of(node, most))
    items.push_back(json::object{{"name", item.metadata.name}, {"peer", peer_json(item)}});
  return items;
}

json::object losses_by_type(const std::vector<NodeLoss>& nodes) {
  struct Count {
    std::size_t whole = 0;
    std::size_t partly = 0;
  };
  std::map<std::string_view, Count> counts;
  for (const NodeLoss& node : nodes) ++(node.is_whole ? counts[node.type].whole : counts[node.type].partly);
  json::object types;
  for (const auto& [type, count] : counts) types[type] = {{"whole", count.whole}, {"partly", count.partly}};
  return types;
}

}  // namespace

json::object query_deletes(const Client& client, const http::Target& target) {
  const std::string after = parameter(target, "after");
  const std::optional<std::size_t> offset = after.empty() ? 0 : number_in<std::size_t>(after);
  if (!offset) throw Refusal{400, "after must be what an earlier page gave as next"};
  const std::string server = server_in(target, client);
  const db::DeletesPage page{parameter(target, "type"), *offset, limit_in(target) + 1};
  const Result<std::vector<db::Item>> items = client.pending_deletes(server, page);
  if (!items) throw Refusal{404, items.error().message};

  json::array deletes;
  for (const db::Item& item : std::span{items.value()}.first(std::min(items->size(), page.limit - 1))) {
    deletes.push_back(json::object{{"node", id_json(formats::order_of(item.node))},
                                   {"peer", peer_json(item)},
                                   {"name", item.metadata.name}});
  }
  const SessionStatus session = session_with(server, client);
  std::size_t total = 0;
  for (const auto& [type, count] : session.deletes_by_type) {
    if (page.type.empty() || type == page.type) total += count;
  }
  const json::value next =
      items->size() == page.limit ? json::value(std::to_string(*offset + deletes.size())) : json::value{};
  return {{"server", server},
          {"hold", session.hold},
          {"total", total},
          {"next", next},
          {"deletes", std::move(deletes)}};
}

json::object query_deleted_objects(const Client& client, const http::Target& target) {
  const std::string server = server_in(target, client);
  const Result<db::Losses> losses = ClientAccess::pending_losses(client, server);
  if (!losses) throw Refusal{404, losses.error().message};
  const std::string hold = session_with(server, client).hold;

  const db::NodeId wanted{parameter(target, "type"), parameter(target, "name")};
  const Search search{parameter(target, "search")};
  const std::vector<NodeLoss> nodes = losses->by_node();
  const db::View view = client.graph().read();
  const auto is_found = [&](const NodeLoss& loss) {
    if (search.finds(loss.type, loss.name)) return true;
    const std::optional<db::Node> node =
        search.may_begin_a_uuid() ? view.find(loss.type, loss.name) : std::nullopt;
    return node && search.begins(node->uuid());
  };
  Page<const NodeLoss*, 3> page{target};
  for (const NodeLoss& node : nodes) {
    const bool is_wanted = (wanted.type.empty() || node.type == wanted.type) &&
                           (wanted.name.empty() || node.name == wanted.name);
    if (is_wanted && is_found(node)) page.offer({node.is_whole ? "1" : "2", node.type, node.name}, &node);
  }
  json::object reply = page.reply("objects", [&](const NodeLoss* node) {
    json::object object{{"type", node->type},
                        {"name", node->name},
                        {"whole", node->is_whole},
                        {"properties", node->properties},
                        {"links", node->links}};
    if (!wanted.type.empty() && !wanted.name.empty())
      object["items"] = lost_items_json(losses.value(), wanted);
    return object;
  });
  reply["server"] = server;
  reply["hold"] = hold;
  reply["types"] = losses_by_type(nodes);
  return reply;
}

}  // namespace ifmap_v1::introspection
