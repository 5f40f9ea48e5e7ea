// What the agent puts on a device, and on which devices.

#include <regex>

#include "tests/support/l2gw.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/slow_wire.hpp"

namespace ifmap_v1::test {
namespace {

constexpr const char* blue = "virtual-network:default-domain:demo:blue";
constexpr const char* is_equal = "the device is equal to the graph";

db::Item network_properties(std::string_view network, const std::string& name, int number) {
  return {parse_node(network),
          {},
          parse_metadata("<contrail:virtual-network-properties><" + name + ">" + std::to_string(number) +
                         "</" + name + "></contrail:virtual-network-properties>")};
}

db::Item identifier(std::string_view network, int number) {
  return network_properties(network, "vxlan-network-identifier", number);
}

db::Item identifier_mode(std::string_view mode) {
  return property("global-vrouter-config:default-global-system-config:default-global-vrouter-config",
                  "vxlan-network-identifier-mode", mode);
}

db::Item mac_address(const std::string& interface, const std::string& mac) {
  return {parse_node(interface),
          {},
          parse_metadata("<contrail:virtual-machine-interface-mac-addresses><mac-address>" + mac +
                         "</mac-address></contrail:virtual-machine-interface-mac-addresses>")};
}

db::Item placement(const std::string& machine, int compute) {
  return link("virtual-router:default-global-system-config:compute" + std::to_string(compute),
              "virtual-machine:" + machine, "virtual-router-virtual-machine");
}

/// Each has a VLAN on port p1, and one machine.
Items many_networks(int count) {
  Items items;
  for (int index = 0; index < count; ++index) {
    const std::string number = std::to_string(index);
    const std::string network = "virtual-network:n" + number;
    const std::string logical = "logical-interface:l" + number;
    const std::string at_gateway = "virtual-machine-interface:g" + number;
    const std::string at_machine = "virtual-machine-interface:m" + number;
    items.insert(
        items.end(),
        {link("physical-interface:default-global-system-config:tor1:port1", logical,
              "physical-interface-logical-interface"),
         property(logical, "logical-interface-vlan-tag", std::to_string(index < 100 ? index : index + 1)),
         link(logical, at_gateway, "logical-interface-virtual-machine-interface"),
         link(at_gateway, network, "virtual-machine-interface-virtual-network"),
         property(network, "virtual-network-network-id", std::to_string(10'000 + index)),
         link(at_machine, network, "virtual-machine-interface-virtual-network"),
         mac_address(at_machine, "02:00:00:00:00:01"),
         link(at_machine, "virtual-machine:" + number, "virtual-machine-interface-virtual-machine"),
         placement(number, 1 + (index % 3))});
  }
  return items;
}

class L2Device : public L2Gateway {
 protected:
  L2Device() { fill(server, config); }

  [[nodiscard]] testing::AssertionResult has_rows(const std::string& table_and_columns,
                                                  const std::string& expected) const {
    if (eventually([&] { return device.rows(table_and_columns) == expected; }))
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "it has:\n" << device.rows(table_and_columns);
  }

  [[nodiscard]] testing::AssertionResult has_keys(const std::string& expected) const {
    return has_rows("Logical_Switch name tunnel_key", expected);
  }

  /// As the last byte of each MAC address and of its hypervisor's address.
  [[nodiscard]] testing::AssertionResult red_has_macs(const std::string& expected) const {
    const auto macs = [this] {
      return device.control(
          R"(list-remote-macs default-domain:demo:red | sed -n 's/.*:\(..\) -> .*\./\1@/p' | xargs echo -n)");
    };
    if (eventually([&] { return macs() == expected; })) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "it has: " << macs();
  }
};

TEST_F(L2Device, FourThousandNetworksConverge) {
#ifdef IFMAP_SANITIZED
  constexpr int networks = 800;
#else
  constexpr int networks = 4000;
#endif
  server.publish(many_networks(networks));
  device.start();
  const AgentProcess agent{server, alone()};
  ASSERT_TRUE(agent.says(is_equal));
  EXPECT_FALSE(mentions(agent.log(), "warning")) << agent.log().substr(0, 1000);
  EXPECT_EQ(std::ranges::count(device.rows("Mcast_Macs_Remote MAC _uuid"), '\n'), networks + 2);
  EXPECT_EQ(std::ranges::count(device.rows("Ucast_Macs_Remote MAC _uuid"), '\n'), networks + 3);
  EXPECT_EQ(std::ranges::count(device.control("list-bindings tor1 p1"), '\n'), networks + 1);

  const std::uintmax_t written = device.bytes_written();
  EXPECT_TRUE(AgentProcess(server, alone()).says(is_equal));
  EXPECT_EQ(device.bytes_written(), written);
}

TEST_F(L2Device, EverySwitchFloodsToAllHypervisorsAndIsMadeToAgain) {
  const std::string modes = "blue,source_node\nred,source_node\n";
  device.start();
  const AgentProcess agent{server, alone()};
  ASSERT_TRUE(has_rows("Logical_Switch name replication_mode", modes));
  ASSERT_EQ(device.control("set-replication-mode default-domain:demo:red service_node -- "
                           "clear Logical_Switch default-domain:demo:blue replication_mode"),
            "");
  EXPECT_TRUE(has_rows("Logical_Switch name replication_mode", modes));
}

TEST_F(L2Device, ADeviceThatReportsAFaultIsNotCalledEqual) {
  device.start();
  ASSERT_EQ(device.control("set Physical_Switch tor1 switch_fault_status=mac_table_exhaustion -- "
                           "set Physical_Port p2 port_fault_status=invalid_vlan_map"),
            "");
  const AgentProcess agent{server, alone()};
  EXPECT_TRUE(agent.says("physical switch tor1 reports the fault mac_table_exhaustion"));
  EXPECT_TRUE(agent.says("port p2 reports the fault invalid_vlan_map"));
  ASSERT_TRUE(device.comes_to_hold(whole_gateway));
  EXPECT_FALSE(mentions(agent.log(), is_equal));
  ASSERT_EQ(device.control(
                "clear Physical_Switch tor1 switch_fault_status -- clear Physical_Port p2 port_fault_status"),
            "");
  EXPECT_TRUE(agent.says(is_equal));
}

TEST_F(L2Device, AMacAddressFollowsItsMachineAndOthersRowsStay) {
  device.start();
  const AgentProcess agent{server, alone()};
  ASSERT_TRUE(red_has_macs("0a@1 0b@2"));
  ASSERT_EQ(device.control("add-ucast-remote default-domain:demo:red 02:00:00:00:00:ff 192.0.2.9 -- "
                           "add-ucast-remote default-domain:demo:red 02:00:00:00:00:0a 192.0.2.9"),
            "");
  EXPECT_TRUE(red_has_macs("0a@1 0b@2 ff@9"));

  server.publish(Items{placement("db", 3)});
  EXPECT_TRUE(red_has_macs("0a@1 ff@9"));
  server.remove(Items{placement("db", 2)});
  EXPECT_TRUE(red_has_macs("0a@1 0b@3 ff@9"));
  server.remove(Items{placement("db", 3)});
  EXPECT_TRUE(red_has_macs("0a@1 ff@9"));

  const std::string web = "virtual-machine-interface:default-domain:demo:web";
  server.publish(Items{mac_address(web, "02:00:00:00:00:0D")});
  EXPECT_TRUE(red_has_macs("0d@1 ff@9"));
  // Flooding reaches that hypervisor, so this one counts as ours.
  ASSERT_EQ(device.control("add-ucast-remote default-domain:demo:red 02:00:00:00:00:ee 192.0.2.1"), "");
  EXPECT_TRUE(red_has_macs("0d@1 ff@9"));
  server.publish(Items{mac_address(web, "soon")});
  EXPECT_TRUE(agent.says("'soon' is no MAC address"));
}

TEST_F(L2Device, AMacAddressThatHasMovedIsNotLeftBehindWhileItsTunnelsCannotBeWritten) {
  device.start();
  const AgentProcess agent{server, alone()};
  ASSERT_TRUE(red_has_macs("0a@1 0b@2"));
  server.publish(Items{
      property("virtual-router:default-global-system-config:compute3", "virtual-router-ip-address", "::1"),
      placement("web", 3)});
  ASSERT_TRUE(agent.says("'::1' is no IPv4 address"));
  server.publish(Items{placement("db", 1)});
  server.remove(Items{placement("db", 2)});
  EXPECT_TRUE(red_has_macs("0b@1"));
}

TEST_F(L2Device, AMacAddressIsMovedOnAFirstGraphWithoutAMarkerButNotOnACachedOne) {
  const Scratch scratch;
  std::vector<std::string> with_cache = alone();
  with_cache.insert(with_cache.end(), {"--cache", scratch.path() / "cache"});
  device.start();
  AgentProcess first{server, with_cache};
  ASSERT_TRUE(first.says(is_equal));
  first->end(SIGTERM);

  server.withdraw_marker();
  server.publish(Items{placement("web", 2)});
  server.remove(Items{placement("web", 1)});
  std::vector<std::string> quiet = alone();
  quiet.insert(quiet.end(), {"--end-of-rib", "quiet", "--quiet-period", "0.1"});
  AgentProcess on_probation{server, quiet};
  ASSERT_TRUE(red_has_macs("0a@2 0b@2"));
  on_probation->end(SIGTERM);

  EXPECT_TRUE(AgentProcess(server, with_cache).says("it waits for the graph to be synced"));
  EXPECT_TRUE(red_has_macs("0a@2 0b@2"));
}

TEST_F(L2Device, ANetworkWithoutAKeyLosesNoneAndIsNotCalledEqual) {
  server.publish(Items{property(blue, "virtual-network-network-id", "0")});
  device.start();
  const AgentProcess agent{server, alone()};
  ASSERT_TRUE(agent.says("demo:blue has no tunnel key"));
  ASSERT_TRUE(has_keys("blue,\nred,5001\n"));
  server.remove(Items{property(red, "virtual-network-network-id"), identifier_mode({})});
  EXPECT_TRUE(agent.says("the graph gives it no tunnel key"));
  EXPECT_TRUE(has_keys("blue,\nred,5001\n"));
  EXPECT_FALSE(mentions(agent.log(), is_equal));
}

TEST_F(L2Device, TheTunnelKeyIsTheOneThatTheVroutersUse) {
  device.start();
  const AgentProcess agent{server, alone()};
  ASSERT_TRUE(has_keys("blue,5\nred,5001\n"));
  server.publish(Items{identifier_mode("automatic")});
  EXPECT_TRUE(has_keys("blue,5\nred,4\n"));
  EXPECT_TRUE(agent.says("vxlan-network-identifier is ignored"));
  server.publish(Items{network_properties(blue, "network-id", 9)});
  server.remove(Items{identifier_mode({}), property(blue, "virtual-network-network-id")});
  EXPECT_TRUE(has_keys("blue,9\nred,4\n"));
}

TEST_F(L2Device, ATunnelKeyThatIsTakenHoldsTheSecondSwitchBack) {
  device.start();
  ASSERT_EQ(device.control("add-ls theirs -- set Logical_Switch theirs tunnel_key=5001"), "");
  const AgentProcess agent{server, alone()};
  ASSERT_TRUE(agent.says("conflict: tunnel key 5001 belongs to switch theirs"));
  EXPECT_TRUE(has_keys("blue,5\ntheirs,5001\n"));

  server.publish(Items{identifier(red, 5)});
  ASSERT_TRUE(agent.says("conflict: tunnel key 5 belongs to switch default-domain:demo:blue"));
  EXPECT_TRUE(has_keys("blue,5\ntheirs,5001\n"));
  EXPECT_FALSE(mentions(agent.log(), is_equal));
}

TEST_F(L2Device, SoDoesOneOfASwitchThatAwaitsDeletion) {
  device.start();
  const AgentProcess agent{server, alone()};
  ASSERT_TRUE(agent.says(is_equal));
  ASSERT_EQ(device.control("add-ucast-local default-domain:demo:red 02:00:00:00:00:ee 192.0.2.200"), "");
  server.remove(red_connection());
  server.publish(Items{identifier(blue, 5001)});
  ASSERT_TRUE(agent.says("tunnel key 5001 belongs to switch default-domain:demo:red"));
  EXPECT_TRUE(has_keys("blue,\nred,5001\n"));
  ASSERT_EQ(device.control("clear-local-macs default-domain:demo:red"), "");
  EXPECT_TRUE(has_keys("blue,5001\n"));
}

TEST_F(L2Device, SoDoesOneThatAnotherOwnerTakesWhileTheWriteIsOnItsWay) {
  device.start();
  ASSERT_EQ(device.control("add-ls theirs"), "");
  SlowWire wire{device.socket()};
  const AgentProcess agent{server, {"--vtep", wire.address()}};
  ASSERT_TRUE(agent.says(is_equal));
  wire.traffic.change([](SlowWire::Traffic& now) { now.holds_writes = true; });
  server.publish(Items{identifier(red, 77)});
  ASSERT_TRUE(wire.traffic.becomes([](const SlowWire::Traffic& now) { return !now.held.empty(); }));
  ASSERT_EQ(device.control("set Logical_Switch theirs tunnel_key=77"), "");
  wire.traffic.change([](SlowWire::Traffic& now) { now.holds_writes = false; });
  EXPECT_TRUE(has_keys("blue,5\nred,\ntheirs,77\n"));
}

TEST_F(L2Device, TwoNetworksCanSwapTheirKeys) {
  device.start();
  const AgentProcess agent{server, alone()};
  ASSERT_TRUE(has_keys("blue,5\nred,5001\n"));
  server.publish(Items{identifier(red, 5), identifier(blue, 5001)});
  EXPECT_TRUE(has_keys("blue,5001\nred,5\n"));
}

TEST_F(L2Device, AKeyThatIsSharedAlreadyIsReportedAndOursGiveItUp) {
  device.start();
  AgentProcess first{server, alone()};
  ASSERT_TRUE(first.says(is_equal));
  first->end(SIGTERM);
  server.publish(Items{identifier(red, 5)});
  ASSERT_EQ(device.control("set Logical_Switch default-domain:demo:red tunnel_key=5 -- add-ls theirs -- "
                           "set Logical_Switch theirs tunnel_key=5"),
            "");
  const AgentProcess second{server, alone()};
  EXPECT_TRUE(second.says("demo:blue shares tunnel key 5 with switch theirs, which is not ours"));
  EXPECT_TRUE(has_keys("blue,5\nred,\ntheirs,5\n"));
}

TEST_F(L2Device, TheReportedGraphsGetTheRightKeys) {
  const std::filesystem::path reports = data_directory() / "reports";
  if (!std::filesystem::exists(reports)) GTEST_SKIP() << "there is no " << reports;
  for (const auto& [file, keys, words] : {std::tuple{"automatic-mode.xml", "red,5\n", "is ignored"},
                                          {"old-network-id.xml", "red,5\n", is_equal},
                                          {"same-vni.xml", "blue,6\nred,5\n", "conflict: tunnel key 5"}}) {
    device.wipe();
    device.start();
    ASSERT_EQ(device.control("add-port tor1 p0"), "");
    server.restart(contents(read_files({reports / file}).value().graph));
    server.mark();
    const AgentProcess agent{server, {"--vtep", "unix:" + device.socket(), "--router", "g:tor"}};
    EXPECT_TRUE(agent.says(words)) << file;
    EXPECT_TRUE(has_keys(keys)) << file;
  }
}

class OldL2Device : public L2Device, public testing::WithParamInterface<std::string> {};

TEST_P(OldL2Device, IsProgrammedAndFencedAndStaysOursThroughAnUpgrade) {
  ensemble.start();
  device.wipe(GetParam());
  device.start();
  AgentProcess leader{server, elected()};
  ASSERT_TRUE(leader.says(is_equal));
  EXPECT_TRUE(has_keys("blue,5\nred,5001\n"));
  EXPECT_TRUE(has_rows("Physical_Locator dst_ip", "192.0.2.1\n192.0.2.2\n"));
  EXPECT_EQ(mentions(leader.log(), "has no replication_mode"), GetParam() < "1.6.0");
  leader->end(SIGTERM);
  EXPECT_TRUE(AgentProcess(server, alone()).says("and ours is 0"));

  device.upgrade();
  device.start();
  EXPECT_EQ(device.summary(), whole_gateway);
  EXPECT_TRUE(AgentProcess(server, alone()).says("and ours is 0"));
  server.remove(red_connection());
  const AgentProcess next{server, elected()};
  EXPECT_TRUE(device.comes_to_hold(gateway_without_red));
  EXPECT_TRUE(has_rows("Logical_Switch replication_mode", "source_node\n"));
}

TEST_P(OldL2Device, RefusesAWriteUnderAnOlderToken) {
  device.wipe(GetParam());
  device.start();
  const AgentProcess agent{server, alone()};
  ASSERT_TRUE(agent.says(is_equal));
  device.transact(
      R"({"op": "update", "table": "Logical_Router", "where": [], "row": {"description": "99"}})");
  const std::uintmax_t written = device.bytes_written();
  server.remove(red_connection());
  EXPECT_TRUE(agent.says("the device has token 99, and ours is 0"));
  EXPECT_EQ(device.bytes_written(), written);
}

INSTANTIATE_TEST_SUITE_P(Schemas, OldL2Device, testing::Values("1.3.0", "1.5.1", "1.6.0"));

class L2Link : public L2Device {
 protected:
  [[nodiscard]] std::vector<std::string> with_tls(const std::string& address) const {
    return {"--vtep",      address,
            "--vtep-ca",   scratch.file("device.pem", of_device.certificate_pem),
            "--vtep-cert", scratch.file("agent.pem", of_agent.certificate_pem),
            "--vtep-key",  scratch.file("agent.key", of_agent.key_pem)};
  }

  void start_device(const std::string& remote, const mock::Certificate& identity) {
    device.stop();
    device.start({"--remote=" + remote, "-vconsole:info", "--private-key",
                  scratch.file("own.key", identity.key_pem), "--certificate",
                  scratch.file("own.pem", identity.certificate_pem), "--ca-cert",
                  scratch.file("ca.pem", of_agent.certificate_pem)});
  }

  /// The number after `words` in a log, once it is there.
  static std::string port_after(const std::string& words, const std::function<std::string()>& log) {
    std::string text;
    std::smatch found;
    EXPECT_TRUE(eventually([&] {
      text = log();
      return std::regex_search(text, found, std::regex{words + R"((\d+)\D)"});
    }));
    return found.str(1);
  }

  static std::string port_of(const AgentProcess& agent) {
    return port_after("listening for the device at p...:", [&] { return agent.log(); });
  }

  Scratch scratch;
  mock::Certificate of_device = mock::make_certificate("tor1");
  mock::Certificate of_agent = mock::make_certificate("agent");
};

TEST_F(L2Link, TheAgentDialsOverTls) {
  start_device("pssl:0:127.0.0.1", of_device);
  const std::string port = port_after("listening on port ", [&] { return device.log(); });
  const AgentProcess agent{server, with_tls("ssl:127.0.0.1:" + port)};
  EXPECT_TRUE(device.comes_to_hold(whole_gateway));
}

TEST_F(L2Link, TheDeviceDialsInAlsoAfterAWipe) {
  const AgentProcess agent{server, {"--vtep", "ptcp:0:127.0.0.1"}};
  for (int life = 0; life < 2; ++life) {
    device.wipe();
    device.start({"--remote=tcp:127.0.0.1:" + port_of(agent)});
    EXPECT_TRUE(device.comes_to_hold(whole_gateway));
  }
}

TEST_F(L2Link, TheDeviceDialsInOverTlsAndAStrangerGetsNothing) {
  const AgentProcess agent{server, with_tls("pssl:0:127.0.0.1")};
  const std::string remote = "ssl:127.0.0.1:" + port_of(agent);
  start_device(remote, mock::make_certificate("stranger"));
  ASSERT_TRUE(agent.says("untrusted certificate"));
  EXPECT_EQ(device.summary(), "");
  start_device(remote, of_device);
  EXPECT_TRUE(device.comes_to_hold(whole_gateway));
}

TEST_F(L2Link, BadSettingsAreNamed) {
  EXPECT_TRUE(AgentProcess(server, {"--vtep", "pssl:0:127.0.0.1"}).says("TLS to the device needs --vtep-ca"));
  EXPECT_TRUE(AgentProcess(server, with_tls("ptcp:0:127.0.0.1")).says("need an ssl: or pssl: address"));
  EXPECT_TRUE(AgentProcess(server, {"--vtep", "ptcp:70000"}).says("--vtep: expected unix:PATH"));
}

}  // namespace
}  // namespace ifmap_v1::test
