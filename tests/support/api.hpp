#pragma once

#include <functional>
#include <set>

#include "base/http/server.hpp"
#include "db/internal/sync_stage.hpp"
#include "ifmap/contrail_api.hpp"
#include "tests/support/call.hpp"
#include "tests/support/watched_client.hpp"

namespace ifmap_v1::test {

/// An HTTP server on loopback whose replies a test makes up. They are made on its own thread.
class ScriptedServer {
 public:
  explicit ScriptedServer(const std::function<http::Reply(const http::Request&)>& answer)
      : server_{
            loop_,
            {.on_accept = [] { return true; },
             .on_request = [answer](const std::shared_ptr<http::Peer>& peer,
                                    const http::Request& request) { peer->answer(request, answer(request)); },
             .on_closed = [](const http::Peer&) {}}} {}

  [[nodiscard]] std::string url() const { return server_.url().to_string(); }

 private:
  http::Loop loop_;
  http::Server server_;
  http::LoopThread thread_{loop_};
};

/// What a source of truth has said of some items.
struct Verdicts {
  Items gone;
  Items unknown;
  Items unattached;
  std::string reason;  ///< Of an error, which leaves all unknown, or of a doubt.
};

inline Verdicts ask_about(SourceOfTruth& truth, const Items& asked, const Items& in_graph) {
  db::Graph graph;
  resync(graph, in_graph);
  const Result<SourceOfTruth::Answer> answer = truth.which_exist(asked, graph.read(), {});
  if (!answer) return {.unknown = sorted(asked), .reason = answer.error().message};
  const auto those = [&](Existence existence) {
    Items chosen;
    for (std::size_t index = 0; index < asked.size(); ++index) {
      if (answer->items.at(index) == existence) chosen.push_back(asked[index]);
    }
    return sorted(std::move(chosen));
  };
  return {those(Existence::gone), those(Existence::unknown), those(Existence::unattached), answer->doubt};
}

inline Verdicts ask_about_all(const ContrailApiOptions& options, const Items& items) {
  return ask_about(*contrail_api(options), items, items);
}

/// The nodes that are lacking, as `TYPE:NAME`.
inline Result<std::set<std::string>> lacking_from(const Items& on_server, const ContrailApiOptions& options,
                                                  std::size_t most = 1000) {
  db::Graph graph;
  db::SyncStage stage{graph};
  for (const db::Item& item : on_server) stage.update(item);
  const Result<Items> lacking = contrail_api(options)->what_is_lacking(stage.nodes(), most, {});
  if (!lacking) return lacking.error();
  std::set<std::string> names;
  for (const db::Item& item : lacking.value()) names.insert(to_string(item.node));
  return names;
}

/// The items that differ, as the server has them or else as the API does.
struct Compared {
  Items deleted;
  Items edited;
  Items lacking;
  std::string problem;

  bool operator==(const Compared&) const = default;
  friend std::ostream& operator<<(std::ostream& out, const Compared& compared) {
    return out << testing::PrintToString(
               std::tuple{compared.deleted, compared.edited, compared.lacking, compared.problem});
  }
};

inline Compared compare_with(const ContrailApiOptions& options, const Items& on_server,
                             std::size_t most = 1000) {
  db::Graph graph;
  resync(graph, on_server);
  const Result<SourceOfTruth::Comparison> answer = contrail_api(options)->compare(graph.read(), most, {});
  if (!answer) return {.problem = answer.error().message};
  Compared found;
  for (const Discrepancy& each : answer->discrepancies) {
    Items& if_on_the_server = each.in_database ? found.edited : found.deleted;
    (each.in_graph ? if_on_the_server : found.lacking).push_back(each.item());
  }
  return {sorted(found.deleted), sorted(found.edited), sorted(found.lacking), answer->doubt};
}

/// Passes requests on to `url`, and lets `spoil` change the replies.
inline ScriptedServer proxy_of(const std::string& url,
                               const std::function<void(const http::Request&, http::Reply&)>& spoil) {
  return ScriptedServer{[url, spoil](const http::Request& request) {
    auto reply = std::get<http::Reply>(call(url, request));
    spoil(request, reply);
    return reply;
  }};
}

inline Items joined(Items one, const Items& other) {
  one.insert(one.end(), other.begin(), other.end());
  return one;
}

inline Items domain() {
  return {link("config-root:root", "domain:d", "config-root-domain"), id_perms("domain:d", {1, 1})};
}

inline Items project(const std::string& name, db::Uuid uuid) {
  return {link("domain:d", "project:d:" + name, "domain-project"), id_perms("project:d:" + name, uuid)};
}

/// By name, whatever their values.
inline Items without(const Items& items, const Items& others) {
  const auto name_of = [](const db::Item& item) {
    return std::tuple{item.node, item.peer, item.metadata.name};
  };
  std::set<decltype(name_of({}))> names;
  for (const db::Item& item : sorted(others)) names.insert(name_of(item));
  Items left = sorted(items);
  std::erase_if(left, [&](const db::Item& item) { return names.contains(name_of(item)); });
  return left;
}

inline ClientOptions asking(const std::string& api_url, ClientOptions options) {
  options.source_of_truth = contrail_api({{api_url}});
  return options;
}

}  // namespace ifmap_v1::test
