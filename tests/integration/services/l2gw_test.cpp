// The agent's elections, fences and failovers.

#include "tests/support/l2gw.hpp"

#include <list>

#include "tests/support/slow_wire.hpp"

namespace ifmap_v1::test {
namespace {

TEST_F(L2Gateway, WhatIsConfiguredWhileTheDeviceIsDownArrivesAlsoAfterAWipe) {
  ensemble.start();
  fill(server, config);
  const AgentProcess agent{server, elected()};
  ASSERT_TRUE(agent.says("the device, attempt 3: unix:"));
  device.start();
  EXPECT_TRUE(device.comes_to_hold(whole_gateway));
  const std::string fence = device.control("get Global . other_config");

  device.wipe();
  device.start();
  EXPECT_TRUE(device.comes_to_hold(whole_gateway));
  EXPECT_TRUE(mentions(fence, "l2gw-agent:token"));
  EXPECT_EQ(device.control("get Global . other_config"), fence);
}

TEST_F(L2Gateway, FollowsEachKindOfChangeAndRepairsAnEditOnTheDevice) {
  device.start();
  fill(server, config);
  AgentProcess agent{server, alone()};
  ASSERT_TRUE(device.comes_to_hold(whole_gateway));

  const std::string compute = "virtual-router:default-global-system-config:compute";
  server.remove(Items{link(compute + "2", "virtual-machine:db", "virtual-router-virtual-machine"),
                      property(red, "virtual-network-properties")});
  server.publish(Items{link(compute + "3", "virtual-machine:db", "virtual-router-virtual-machine"),
                       property("logical-interface:default-global-system-config:tor1:port2:200",
                                "logical-interface-vlan-tag", "0")});
  const std::string changed = "blue 5 192.0.2.2\nred 4 192.0.2.1 192.0.2.3\np1 0100 red\np2 0000 blue\n";
  ASSERT_TRUE(device.comes_to_hold(changed));

  ASSERT_EQ(device.control("unbind-ls tor1 p1 100 -- clear-remote-macs default-domain:demo:blue"), "");
  EXPECT_TRUE(device.comes_to_hold(changed));
  EXPECT_EQ(agent->end(SIGTERM), 0);
  EXPECT_EQ(device.summary(), changed);
}

TEST_F(L2Gateway, ABadValueOrAMissingPortBlocksOnlyWhatDependsOnIt) {
  device.start();
  ASSERT_EQ(device.control("del-port tor1 p2"), "");
  fill(server, config);
  const AgentProcess agent{server, alone()};
  ASSERT_TRUE(agent.says("vlan 200 on p2: it waits for port p2"));
  ASSERT_EQ(device.control("add-port tor1 p2"), "");
  ASSERT_TRUE(device.comes_to_hold(whole_gateway));

  server.publish(
      Items{{parse_node(red),
             {},
             parse_metadata("<contrail:virtual-network-properties><vxlan-network-identifier>\u009Bx</"
                            "vxlan-network-identifier></contrail:virtual-network-properties>")},
            property("virtual-network:default-domain:demo:blue", "virtual-network-network-id", "6")});
  server.publish(Items{
      property("virtual-router:default-global-system-config:compute2", "virtual-router-ip-address", "soon")});
  EXPECT_TRUE(agent.says("'soon' is no IPv4 address"));
  EXPECT_TRUE(agent.says(R"(demo:red, attempt 2: '\xc2\x9bx' is no VXLAN network identifier)"));
  EXPECT_TRUE(
      device.comes_to_hold("blue 6 192.0.2.2\nred 5001 192.0.2.1 192.0.2.2\np1 0100 red\np2 0200 blue\n"));
}

TEST_F(L2Gateway, RowsOfOthersAreUntouched) {
  device.start();
  ASSERT_EQ(device.control("add-ls theirs -- bind-ls tor1 p1 7 theirs -- bind-ls tor1 p2 200 theirs -- "
                           "add-mcast-remote theirs unknown-dst 192.0.2.2 -- "
                           "set Global . other_config:theirs=kept"),
            "");
  const auto theirs = [&] {
    return device.control(
        "--columns=_uuid,_version,name list Logical_Switch theirs -- list-remote-macs theirs -- get Global . "
        "other_config:theirs");
  };
  const std::string before = theirs();
  fill(server, config);
  const AgentProcess agent{server, alone()};
  EXPECT_TRUE(agent.says("vlan 200 on p2: the device has one that is not ours"));
  ASSERT_TRUE(
      device.comes_to_hold("blue 5 192.0.2.2\nred 5001 192.0.2.1 192.0.2.2\ntheirs [] 192.0.2.2\np1 0007 "
                           "theirs\np1 0100 red\np2 0200 theirs\n"));

  // A row of another's that refers to one of ours keeps that there, until it goes.
  ASSERT_EQ(device.control("add-ucast-remote default-domain:demo:red 02:00:00:00:00:01 192.0.2.9"), "");
  server.remove(Items{link("global-system-config:default-global-system-config",
                           "physical-router:default-global-system-config:tor1",
                           "global-system-config-physical-router")});
  Items ports = config;
  std::erase_if(
      ports, [](const db::Item& item) { return item.metadata.name != "physical-router-physical-interface"; });
  server.remove(ports);
  EXPECT_TRUE(agent.says("referential integrity violation"));
  EXPECT_TRUE(device.comes_to_hold("red 5001\ntheirs [] 192.0.2.2\np1 0007 theirs\np2 0200 theirs\n"));
  ASSERT_EQ(device.control("del-ucast-remote default-domain:demo:red 02:00:00:00:00:01"), "");
  EXPECT_TRUE(device.comes_to_hold("theirs [] 192.0.2.2\np1 0007 theirs\np2 0200 theirs\n"));
  EXPECT_EQ(theirs(), before);
}

TEST_F(L2Gateway, AHalfFilledServerOrACacheCausesNoWrite) {
  const Scratch scratch;
  std::vector<std::string> with_cache = alone();
  with_cache.insert(with_cache.end(), {"--cache", scratch.path() / "cache"});
  Items half = config;
  std::erase_if(
      half, [gone = red_connection()](const db::Item& item) { return std::ranges::count(gone, item) > 0; });
  device.start();
  fill(server, half);
  AgentProcess cached{server, with_cache};
  ASSERT_TRUE(cached.says("the device is equal to the graph"));
  ASSERT_EQ(cached->end(SIGTERM), 0);
  server.publish(config);
  AgentProcess running{server, alone()};
  ASSERT_TRUE(device.comes_to_hold(whole_gateway));
  const std::uintmax_t written = device.bytes_written();

  server.restart(half);
  ASSERT_TRUE(running.says("waiting (no end-of-RIB marker"));
  AgentProcess fresh{server, alone()};
  ASSERT_TRUE(fresh.says("waiting (no end-of-RIB marker"));
  AgentProcess warm{server, with_cache};
  ASSERT_TRUE(warm.says("vlan 100 on p1: it stays as it is until the graph is confirmed"));

  fill(server, config);
  EXPECT_TRUE(fresh.says("the device is equal to the graph"));
  EXPECT_TRUE(warm.says("the device is equal to the graph"));
  for (AgentProcess* agent : {&running, &fresh, &warm}) EXPECT_EQ((*agent)->end(SIGTERM), 0);
  EXPECT_EQ(device.bytes_written(), written);
}

class L2GatewayFailovers : public L2Gateway, public testing::WithParamInterface<int> {};

INSTANTIATE_TEST_SUITE_P(Few, L2GatewayFailovers, testing::Values(6));
INSTANTIATE_TEST_SUITE_P(Slow, L2GatewayFailovers, testing::Values(50));

TEST_P(L2GatewayFailovers, AConnectionMadeAgainAfterANodeStopsGetsItsTunnelsEachTime) {
  ensemble.start();
  device.start();
  fill(server, config);
  std::list<AgentProcess> agents;
  for (int run = 0; run < GetParam(); ++run) {
    SCOPED_TRACE("run " + std::to_string(run));
    while (agents.size() < 3) ASSERT_TRUE(agents.emplace_back(server, elected()).says("synced"));
    auto stopped = agents.end();
    ASSERT_TRUE(eventually(
        [&] { return (stopped = std::ranges::find_if(agents, &AgentProcess::leads)) != agents.end(); }));
    if (run % 5 == 4) stopped = std::ranges::find_if_not(agents, &AgentProcess::leads);
    (*stopped)->end(run % 2 == 0 ? SIGKILL : SIGTERM);
    agents.erase(stopped);

    server.remove(red_connection());
    if (run % 3 != 0) {
      ASSERT_TRUE(device.comes_to_hold(gateway_without_red));
    }
    // The new network id shows that what the device holds is not merely left over.
    const std::string id = std::to_string(100 + run);
    Items again = red_connection();
    again.push_back(property("virtual-network:default-domain:demo:blue", "virtual-network-network-id", id));
    server.publish(again);
    ASSERT_TRUE(device.comes_to_hold(std::string{whole_gateway}.replace(5, 1, id)));
    server.publish(config);
  }
}

TEST_F(L2Gateway, TheLateWriteOfAFrozenLeaderIsRefusedAndNotRetried) {
  ensemble.start();
  device.start();
  fill(server, config);
  SlowWire wire{device.socket()};
  std::vector<std::string> patient = elected(wire.address());
  patient.insert(patient.end(), {"--vtep-timeout", "100"});
  AgentProcess old_leader{server, patient};
  ASSERT_TRUE(device.comes_to_hold(whole_gateway));

  // Its write would cut network red off, and by the time that it arrives that is no longer wanted.
  wire.traffic.change([](SlowWire::Traffic& now) { now.holds_writes = true; });
  server.remove(red_connection());
  ASSERT_TRUE(
      wire.traffic.becomes([](const SlowWire::Traffic& now) { return mentions(now.held, "delete"); }));
  old_leader->send(SIGSTOP);
  const std::size_t writes = wire.traffic.get().writes;
  server.publish(config);
  ASSERT_EQ(device.control("clear-remote-macs default-domain:demo:blue"), "");
  const AgentProcess new_leader{server, elected()};
  ASSERT_TRUE(new_leader.says("the device is equal to the graph"));
  const std::uintmax_t written = device.bytes_written();

  wire.traffic.change([](SlowWire::Traffic& now) { now.holds_writes = false; });
  EXPECT_TRUE(wire.traffic.becomes([](const SlowWire::Traffic& now) {
    return now.held.empty() && mentions(now.replies, R"("error":"timed out")");
  }));
  old_leader->send(SIGCONT);
  ASSERT_TRUE(old_leader.says("no longer leading"));
  EXPECT_EQ(device.summary(), whole_gateway);
  EXPECT_EQ(device.bytes_written(), written);

  server.remove(red_connection());
  EXPECT_TRUE(device.comes_to_hold(gateway_without_red));
  EXPECT_EQ(old_leader->end(SIGTERM), 0);
  EXPECT_EQ(wire.traffic.get().writes, writes);
}

TEST_F(L2Gateway, TheFenceIsNeverLowered) {
  device.start();
  ASSERT_EQ(device.control(R"(set Global . 'other_config:"l2gw-agent:token"=99')"), "");
  const std::uintmax_t written = device.bytes_written();
  fill(server, config);
  const AgentProcess agent{server, alone()};
  EXPECT_TRUE(agent.says("the device has token 99, and ours is 0"));
  EXPECT_EQ(device.bytes_written(), written);
}

TEST_F(L2Gateway, WithoutAMarkerAFreshAgentDeletesNothingForARefillPeriod) {
  ASSERT_NO_FATAL_FAILURE(leave_the_device_ahead_of_the_server());
  const std::uintmax_t written = device.bytes_written();

  std::vector<std::string> quiet = alone();
  quiet.insert(quiet.end(), {"--end-of-rib", "quiet", "--quiet-period", "0.1"});
  AgentProcess cautious{server, quiet};
  ASSERT_TRUE(cautious.says("vlan 100 on p1: it stays as it is until the graph is confirmed"));
  cautious->end(SIGTERM);
  EXPECT_EQ(device.bytes_written(), written);

  quiet.insert(quiet.end(), {"--refill-period", "0.5"});
  const AgentProcess hasty{server, quiet};
  EXPECT_TRUE(device.comes_to_hold(gateway_without_red));
}

TEST_F(L2Gateway, APauseDoesNotCountTowardsThatRefillPeriod) {
  ASSERT_NO_FATAL_FAILURE(leave_the_device_ahead_of_the_server());
  const std::uintmax_t written = device.bytes_written();

  const auto let_pass = [this](std::chrono::milliseconds time) {
    ClientOptions as_a_clock = options_for({&server});
    as_a_clock.end_of_rib = EndOfRib::quiet;
    as_a_clock.quiet_period = time;
    return WatchedClient{as_a_clock}.reaches(State::synced, server);
  };
  std::vector<std::string> quiet = alone();
  quiet.insert(quiet.end(), {"--end-of-rib", "quiet", "--quiet-period", "0.1", "--refill-period", "8"});
  AgentProcess agent{server, quiet};
  ASSERT_TRUE(agent.says("vlan 100 on p1: it stays as it is until the graph is confirmed"));
  agent->send(SIGSTOP);
  ASSERT_TRUE(let_pass(8s));
  agent->send(SIGCONT);
  ASSERT_TRUE(let_pass(1s));
  EXPECT_EQ(device.bytes_written(), written);
}

TEST_F(L2Gateway, ALeaderThatCannotReachTheDeviceMakesWay) {
  ensemble.start();
  device.start();
  fill(server, config);
  std::vector<std::string> cut_off = elected("unix:" + device.socket() + ".missing");
  cut_off.insert(cut_off.end(), {"--resign-after", "0.5"});
  const AgentProcess first{server, cut_off};
  ASSERT_TRUE(first.says("leading, with token"));
  const AgentProcess second{server, elected()};
  EXPECT_TRUE(device.comes_to_hold(whole_gateway));
}

TEST_F(L2Gateway, ALeaderThatHasLostTheGraphMakesWay) {
  ensemble.start();
  device.start();
  mock::Server other;
  fill(server, config);
  fill(other, config);
  std::vector<std::string> impatient = elected();
  impatient.insert(impatient.end(), {"--resign-after", "0.1"});
  const AgentProcess first{server, impatient};
  ASSERT_TRUE(device.comes_to_hold(whole_gateway));
  const AgentProcess second{other, elected()};
  server.stop();
  other.remove(red_connection());
  EXPECT_TRUE(device.comes_to_hold(gateway_without_red));
}

}  // namespace
}  // namespace ifmap_v1::test
