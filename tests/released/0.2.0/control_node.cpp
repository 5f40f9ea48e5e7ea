// A control-node in miniature. It follows its BGP peers, gives each vRouter its share of the graph, and
// announces its XMPP server only once it has dealt with a confirmed graph. Standard output stands in for
// XMPP, and so does standard input, where a line `ROUTER VM-UUID` is an agent reporting a virtual machine. It
// ends with its input.
//
// usage: IFMAP_PASSWORD=... control-node IFMAP_URL PIN ZOOKEEPER_HOSTS/PATH CACHE_FILE

#include <cstdlib>
#include <iostream>
#include <map>
#include <syncstream>
#include <thread>

#include <ifmap/client.hpp>
#include <ifmap/contrail_share.hpp>
#include <ifmap/db/dependencies.hpp>
#include <ifmap/db/work_queue.hpp>
#include <ifmap/introspection.hpp>
#include <ifmap/zookeeper.hpp>

namespace {

namespace db = ifmap::db;

void say(const std::string& line) {
  std::osyncstream{std::cout} << line << '\n' << std::flush_emit << std::flush;
}

std::string name_of(const db::LinkId& peering) { return peering.ends[0].name + " - " + peering.ends[1].name; }

/// Throws if the AS is no number. The work queue then tries this peering again, and the others go on.
void configure(const db::Graph& graph, const db::LinkId& id) {
  const db::View view = graph.read();
  const std::optional<db::Link> peering = view.find_link(id);
  if (!peering) return say("peering " + name_of(id) + ": gone");
  const auto number = peering->ends()[1].get<unsigned>("bgp-router-parameters/autonomous-system");
  say("peering " + name_of(id) + ": AS " + std::to_string(number.value_or(0)));
}

db::Feed follow_peerings(const db::Graph& graph, db::WorkQueue& work) {
  // A peering is configured from both of its routers, so a change to either calls for another look at it.
  static const std::vector<db::DependencyRule> rules{{"bgp-router", db::itself, {"bgp-peering"}}};
  const db::Filter filter{.types = {"bgp-router"}, .link_types = {"bgp-peering"}};
  return graph.subscribe(filter, {.name = "bgp"}, [&](const db::Delivery& delivery) {
    for (const db::LinkId& peering : db::affected_by(graph.read(), delivery.changes, rules).links)
      work.add(name_of(peering), [&graph, peering] { configure(graph, peering); });
  });
}

db::Feed serve_router(const db::Graph& graph, const std::string& router) {
  const auto send = [router](const db::Delivery& delivery) {
    for (const db::Change& change : delivery.changes) {
      const auto* node = std::get_if<db::NodeChange>(&change);
      if (node == nullptr) continue;
      say("to " + router + (node->kind == db::ChangeKind::deleted ? ": delete " : ": update ") +
          ifmap::to_string(node->id));
    }
  };
  return graph.subscribe_subgraph(ifmap::contrail_share(router), {.name = router}, send);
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
                        }}};
  const db::Graph& graph = client.graph();
  const ifmap::introspection::Server introspection{client, {}};
  say("introspection: " + introspection.url());

  db::WorkQueue work{graph, {.name = "peerings"}};
  const db::Feed bgp = follow_peerings(graph, work);

  std::map<std::string, db::Feed> shares;  // Only the callback below touches it.
  const db::Feed routers =
      graph.subscribe({.types = {"virtual-router"}}, {.name = "vrouters"}, [&](const db::Delivery& delivery) {
        for (const db::Change& change : delivery.changes) {
          const auto& router = std::get<db::NodeChange>(change);
          if (router.kind == db::ChangeKind::deleted) {
            shares.erase(router.id.name);
          } else if (!shares.contains(router.id.name)) {
            shares[router.id.name] = serve_router(graph, router.id.name);
          }
        }
      });

  // The announcement queues behind the peerings, so each has been tried by then. It stays up through later
  // outages: the last confirmed graph is still the best there is.
  const std::jthread announcer{[&](const std::stop_token& stop) {
    constexpr std::chrono::seconds moment{1};
    while (!stop.stop_requested()) {
      if (bgp.wait_until_synced(moment) && routers.wait_until_synced(moment))
        return work.add("announce", [&] { xmpp->set_up(); });
    }
  }};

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
