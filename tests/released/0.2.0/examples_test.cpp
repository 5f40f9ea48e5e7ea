// The C++ examples that the manual of release 0.2.0 added. Only the addresses and whom to trust are changed.
#include "tests/released/examples.hpp"

#include <atomic>

#include "ifmap/contrail_api.hpp"
#include "ifmap/contrail_share.hpp"
#include "ifmap/db/work_queue.hpp"
#include "ifmap/introspection.hpp"
#include "ifmap/mock/contrail_api.hpp"
#include "ifmap/publisher.hpp"
#include "ifmap/relay.hpp"
#include "ifmap/snapshot.hpp"
#include "tests/support/observed.hpp"
#include "tests/support/scratch.hpp"

namespace {

using namespace std::chrono_literals;
using Released020Examples = ifmap::test::ManualExample;

TEST_F(Released020Examples, Feeds) {
  ifmap::Client client{{.servers = {url}, .user = "control-node", .password = secret, .tls = tls}};
  const ifmap::db::Filter filter{.types = {"bgp-router"}, .link_types = {"bgp-peering"}};
  const ifmap::db::Feed feed =
      client.graph().subscribe(filter, {.name = "bgp"}, [&](const ifmap::db::Delivery& delivery) {
        for (const ifmap::db::Change& change : delivery.changes) use(change);
      });
  client.start();
  ASSERT_TRUE(feed.wait_until_synced(30s));
  EXPECT_GT(uses, 0);
}

TEST_F(Released020Examples, AWorkQueueAndAShare) {
  std::atomic<bool> is_configured = false;
  const auto configure = [&](const ifmap::db::View& view, const std::string& name) {
    is_configured = view.find("bgp-router", name).has_value();
  };
  ifmap::Client client{options};
  const ifmap::db::Graph& graph = client.graph();

  ifmap::db::WorkQueue work{graph, {.name = "routers"}};
  auto feed =
      graph.subscribe({.types = {"bgp-router"}}, {.name = "bgp"}, [&](const ifmap::db::Delivery& delivery) {
        for (const auto& change : delivery.changes) {
          const std::string name = std::get<ifmap::db::NodeChange>(change).id.name;
          work.add(name, [&graph, &configure, name] { configure(graph.read(), name); });
        }
      });
  client.start();
  ASSERT_TRUE(ifmap::test::eventually([&] { return is_configured.load(); }));

  const auto view = graph.read();
  const std::string router{view.nodes("virtual-router").at(0).name()};
  auto share = graph.subscribe_subgraph(
      ifmap::contrail_share(router), {.name = router},
      [&](const ifmap::db::Delivery& delivery) { uses += static_cast<int>(delivery.changes.size()); });
  ASSERT_TRUE(share.wait_until_synced(30s));
  EXPECT_GT(uses, 0);
}

TEST_F(Released020Examples, ThePublisher) {
  const ifmap::mock::Server server;
  const ifmap::Tls trust{.pins = {server.certificate().pin}};
  const auto old_router = ifmap::parse_node("virtual-router:old");
  const auto new_router = ifmap::config_root();
  const auto vm = ifmap::parse_node("virtual-machine:web");
  const auto read_the_database = [] { return ifmap::mock::generate(100); };

  ifmap::Publisher publisher{
      {.servers = {server.url()}, .user = "publisher", .password = secret, .tls = trust, .database = "prod"}};

  ifmap::db::Graph graph;
  ifmap::db::Stage stage{graph};
  for (const ifmap::db::Item& item : read_the_database()) stage.update(item);
  stage.commit();
  publisher.replace(graph, 4711).check();

  // Move a VM. Clients see both changes in one commit.
  const auto hosts = ifmap::contrail_metadata("virtual-router-virtual-machine");
  publisher.apply({.updates = {{new_router, vm, hosts}}, .deletes = {{old_router, vm, hosts}}}, 4712).check();
  publisher.wait_until_published(30s);

  const auto published = ifmap::fetch({.servers = {server.url()}, .user = "reader", .tls = trust}).value();
  EXPECT_EQ(published.graph.read().counts().items(), 101U);
}

TEST_F(Released020Examples, ContrailsApi) {
  const auto items = ifmap::mock::generate(300);
  mock_server.restart(items);

  ifmap::mock::ContrailApi api;
  api.hold(items);  // the database; it tells no IF-MAP server
  options.end_of_rib = ifmap::EndOfRib::quiet;
  options.source_of_truth =
      ifmap::contrail_api({.urls = {api.url()}, .keystone = ifmap::KeystoneLogin::from_environment()});

  ifmap::Client client{options};
  client.start();
  EXPECT_TRUE(client.wait_until_synced(30s));
  api.inject(ifmap::mock::ApiFault::filtered);
}

TEST_F(Released020Examples, TheRelay) {
  const ifmap::test::Scratch scratch;
  ifmap::Client client{options};

  const ifmap::relay::Server relay{client,
                                   {.listen = "127.0.0.1:0", .users = scratch.file("users", "cn1:secret\n")}};
  const ifmap::introspection::Server introspection{client, {.relay = [&] { return relay.status(); }}};

  client.start();
  EXPECT_TRUE(ifmap::test::eventually([&] { return relay.status().is_serving; }));
}

}  // namespace
