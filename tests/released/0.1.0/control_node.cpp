// A control-node in miniature. It announces its XMPP server only after end-of-RIB, follows its BGP peers, and
// gives each vRouter its share of the graph. Standard output stands in for XMPP, and so does standard input,
// where a line `ROUTER VM-UUID` is an agent reporting a virtual machine. It ends with its input.
//
// usage: IFMAP_PASSWORD=... control-node IFMAP_URL PIN ZOOKEEPER_HOSTS/PATH CACHE_FILE

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <map>
#include <syncstream>

#include <ifmap/client.hpp>
#include <ifmap/db/dependencies.hpp>
#include <ifmap/zookeeper.hpp>

namespace {

namespace db = ifmap::db;

void say(const std::string& line) {
  std::osyncstream{std::cout} << line << '\n' << std::flush_emit << std::flush;
}

/// A peering is configured from both of its routers, so a change to either calls for another look at it.
void print_peerings(const db::Graph& graph, const db::Changes& changes) {
  static const std::vector<db::DependencyRule> rules{{"bgp-router", db::itself, {"bgp-peering"}}};
  const db::View view = graph.read();
  for (const db::LinkId& peering : db::affected_by(view, changes, rules).links) {
    const auto local = view.find("bgp-router", peering.ends[0].name);
    const auto peer = view.find("bgp-router", peering.ends[1].name);
    const std::string name = "peering " + peering.ends[0].name + " - " + peering.ends[1].name;
    if (local && peer && std::ranges::count(local->neighbors("bgp-peering"), *peer) > 0) {
      say(name + ": AS " +
          std::to_string(peer->get<unsigned>("bgp-router-parameters/autonomous-system").value_or(0)));
    } else {
      say(name + ": gone");
    }
  }
}

db::Feed serve_router(const db::Graph& graph, const db::NodeId& router) {
  db::Walk share{router,
                 {{"virtual-router", {"virtual-router-virtual-machine"}},
                  {"virtual-machine", {"virtual-machine-interface-virtual-machine"}},
                  {"virtual-machine-interface", {"virtual-machine-interface-virtual-network"}}}};
  return graph.subscribe_subgraph(std::move(share), [router](const db::Changes& changes) {
    for (const db::Change& change : changes) {
      const auto* node = std::get_if<db::NodeChange>(&change);
      if (node == nullptr) continue;
      say("to " + router.name + (node->kind == db::ChangeKind::deleted ? ": delete " : ": update ") +
          ifmap::to_string(node->id));
    }
  });
}

void run(const std::vector<std::string>& arguments, const std::string& password) {
  const auto xmpp = ifmap::zookeeper::registration(
      {arguments[2]}, {"xmpp-server", "control-1", "127.0.0.1", 5269, [](std::string_view problem) {
                         say("xmpp-server: " + std::string{problem.empty() ? "registered" : problem});
                       }});

  ifmap::Client client{{.servers = {arguments[0]},
                        .user = "control-node",
                        .password = password,
                        .tls = {.pins = {arguments[1]}},
                        .cache = arguments[3],
                        .on_state = [&](const ifmap::Status& status) {
                          say("ifmap: " + std::string{to_string(status.state)} +
                              (status.cached ? ", serving from the cache" : ""));
                          // It stays up through later outages: the last confirmed graph is still the best
                          // there is.
                          if (status.state == ifmap::State::synced) xmpp->set_up();
                        }}};
  const db::Graph& graph = client.graph();

  const db::Feed bgp = graph.subscribe({.types = {"bgp-router"}, .link_types = {"bgp-peering"}},
                                       [&](const db::Changes& changes) { print_peerings(graph, changes); });

  std::map<db::NodeId, db::Feed> shares;  // Only the callback below touches it.
  const db::Feed routers = graph.subscribe({.types = {"virtual-router"}}, [&](const db::Changes& changes) {
    for (const db::Change& change : changes) {
      const auto& router = std::get<db::NodeChange>(change);
      if (router.kind == db::ChangeKind::added) shares[router.id] = serve_router(graph, router.id);
      if (router.kind == db::ChangeKind::deleted) shares.erase(router.id);
    }
  });

  client.start();
  for (std::string router, machine; std::cin >> router >> machine;) {
    client.local().add({db::NodeId{"virtual-router", router}, db::Uuid::parse(machine),
                        ifmap::contrail_metadata("virtual-router-virtual-machine")});
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const char* password =
        std::getenv("IFMAP_PASSWORD");  // NOLINT(concurrency-mt-unsafe): no thread runs yet
    if (argc != 5 || password == nullptr) {
      throw std::invalid_argument{
          "usage: IFMAP_PASSWORD=... control-node IFMAP_URL PIN ZOOKEEPER_HOSTS/PATH CACHE_FILE"};
    }
    run({argv + 1, argv + argc}, password);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
