// The C++ examples in the manual of release 0.1.0. Only the addresses and whom to trust are changed.
#include "tests/released/examples.hpp"

#include <future>

#include "ifmap/db/dependencies.hpp"
#include "ifmap/discovery/contrail.hpp"
#include "ifmap/introspection.hpp"
#include "ifmap/reconcile/reconciler.hpp"
#include "ifmap/session.hpp"
#include "ifmap/zookeeper.hpp"
#include "tests/support/observed.hpp"

namespace {

using namespace std::chrono_literals;
using Released010Examples = ifmap::test::ManualExample;

TEST_F(Released010Examples, Readme) {
  ifmap::Client client{{.servers = {url}, .user = "control-node", .password = secret, .tls = tls}};
  auto feed =
      client.graph().subscribe({.types = {"bgp-router"}}, [](const ifmap::db::Changes& /*changes*/) {});
  client.start();
  client.wait_until_synced(30s);

  auto view = client.graph().read();  // consistent, from any thread
  for (auto network : view.nodes("virtual-network"))
    for (auto instance : network.neighbors("virtual-network-routing-instance")) use(instance.name());
  EXPECT_GT(uses, 0);
}

TEST_F(Released010Examples, Reading) {
  const ifmap::db::NodeId red{"virtual-network", "default-domain:demo:red"};
  mock_server.publish(std::vector<ifmap::db::Item>{
      {ifmap::config_root(), red, ifmap::contrail_metadata("virtual-network-network-ipam")}});
  ifmap::Client client{options};
  client.start();
  ASSERT_TRUE(client.wait_until_synced(30s));

  const auto view = client.graph().read();
  for (const auto network : view.nodes("virtual-network", "default-domain:demo:")) {
    if (!network.get<bool>("id-perms/enable").value_or(true)) continue;
    for (const auto link : network.links("virtual-network-network-ipam"))
      use(link.other(network).name(), link.value().get_all<std::string>("ipam-subnets/subnet/ip-prefix"));
  }
  EXPECT_GT(uses, 0);
}

TEST_F(Released010Examples, LocalItemsSubgraphsAndRules) {
  std::promise<ifmap::db::Changes> sent;
  ifmap::Client client{options};
  client.start();
  ASSERT_TRUE(client.wait_until_synced(30s));
  const auto view = client.graph().read();
  const std::string vm = view.nodes("virtual-machine").at(0).uuid().value().to_string();
  const ifmap::db::NodeId router{"virtual-router", "new"};

  client.local().add(
      {router, ifmap::db::Uuid::parse(vm), ifmap::contrail_metadata("virtual-router-virtual-machine")});
  auto share = client.graph().subscribe_subgraph(
      {router,
       {{"virtual-router", {"virtual-router-virtual-machine"}},
        {"virtual-machine", {"virtual-machine-interface-virtual-machine"}},
        {"virtual-machine-interface", {"virtual-machine-interface-virtual-network"}}}},
      [&](const ifmap::db::Changes& changes) { sent.set_value(changes); });
  const std::vector<ifmap::db::DependencyRule> rules{{"routing-instance", "instance-target", {"connection"}},
                                                     {"routing-instance", "connection", {}},
                                                     {"bgp-router", ifmap::db::itself, {"bgp-peering"}}};

  EXPECT_TRUE(ifmap::db::affected_by(view, sent.get_future().get(), rules).nodes.contains(router));
}

TEST_F(Released010Examples, PublishingAndAReload) {
  auto session =
      ifmap::Session::open({.server = url, .user = "dhcp", .password = secret, .tls = tls}).value();
  const std::vector<ifmap::db::Item> items{
      {ifmap::config_root(), ifmap::parse_node("domain:lab"), ifmap::contrail_metadata("config-root-domain")},
      {ifmap::parse_node("domain:lab"),
       {},
       ifmap::parse_metadata("<contrail:display-name>Lab</contrail:display-name>")}};
  session.publish(items).check();
  session.mark({.database = "prod", .generation = 1}).check();

  session.withdraw_marker().check();
  session.purge().check();
  for (const auto& batch : {items}) session.publish(batch).check();
  session.mark({.database = "prod", .generation = 2}).check();

  EXPECT_EQ(session.marker().value().value().generation, 2U);
  session.end().check();
}

TEST_F(Released010Examples, TheMockAndARelease) {
  ifmap::mock::Server server;
  server.publish(ifmap::mock::generate(1000));  // seeded, and shaped like Contrail's configuration
  server.mark({"prod", 1});

  ifmap::Client client{
      {.servers = {server.url()}, .user = "test", .tls = {.pins = {server.certificate().pin}}}};
  client.start();
  client.wait_until_synced(10s);

  server.restart(ifmap::mock::generate(500));  // half filled, and without the marker
  server.inject({.kind = ifmap::mock::Fault::Kind::cut, .operation = "poll", .times = 1});

  const auto operator_agrees = [](const ifmap::SessionStatus& session) { return session.items == 500; };
  EXPECT_TRUE(ifmap::test::eventually([&] {
    for (const ifmap::SessionStatus& session : client.status().sessions)
      if (session.releasable && operator_agrees(session))
        client.release(session.server, session.pending.deleted, session.hold).check();
    return client.graph().read().counts().items() == 500;
  }));
}

TEST_F(Released010Examples, AnnouncingAndIntrospection) {
  const std::string token = "open-sesame";
  auto xmpp = ifmap::discovery::contrail_registration({"http://" + ifmap::test::unused_address()},
                                                      {"xmpp-server", "control-1", "192.0.2.5", 5269});
  options.on_state = [&](const ifmap::Status& status) {
    if (status.state == ifmap::State::synced) xmpp->set_up();
  };
  ifmap::Client client{options};
  const ifmap::introspection::Server introspection{client, {.listen = "127.0.0.1:0", .release_token = token}};
  client.start();
  EXPECT_TRUE(client.wait_until_synced(30s));
}

class EmptyDevice final : public ifmap::reconcile::Device {
 public:
  ifmap::reconcile::Outcome raise_fence(ifmap::reconcile::Token /*token*/) override { return {}; }
  ifmap::reconcile::Outcome read(ifmap::reconcile::Objects& /*found*/) override { return {}; }
  ifmap::reconcile::Outcome apply(std::span<const ifmap::reconcile::Operation> /*batch*/,
                                  ifmap::reconcile::Token /*token*/) override {
    return {};
  }
};

TEST_F(Released010Examples, Devices) {
  using ifmap::reconcile::Standing;
  const ifmap::Client client{options};
  EmptyDevice device;

  ifmap::reconcile::Reconciler reconciler{device};
  ifmap::zookeeper::Election election{
      {ifmap::test::unused_address() + "/leaders"},
      {.seat = "tor1", .on_leadership = [&](auto token) { reconciler.lead(token); }}};
  election.stand();

  const bool is_synced = client.status().state == ifmap::State::synced;  // before the view is taken
  reconciler.desire({{"switch red", {"5001"}}, {"vlan 100 on p1", {"red", {"switch red", "port p1"}}}},
                    is_synced ? Standing::confirmed : Standing::unconfirmed);
  EXPECT_EQ(reconciler.status().role, ifmap::reconcile::Role::standby);
}

}  // namespace
