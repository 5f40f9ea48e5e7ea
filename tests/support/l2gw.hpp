#pragma once

#include "ifmap/snapshot.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/vtep_server.hpp"
#include "tests/support/watched_client.hpp"
#include "tests/support/zookeeper_server.hpp"

namespace ifmap_v1::test {

inline constexpr const char* whole_gateway =
    "blue 5 192.0.2.2\nred 5001 192.0.2.1 192.0.2.2\np1 0100 red\np2 0200 blue\n";
inline constexpr const char* gateway_without_red = "blue 5 192.0.2.2\np2 0200 blue\n";
inline constexpr const char* red = "virtual-network:default-domain:demo:red";

/// One l2gw-agent, under a user of its own.
class AgentProcess {
 public:
  AgentProcess(const mock::Server& server, std::vector<std::string> options)
      : process_{command(server, std::move(options)), scratch_.path() / "log"} {}

  Process* operator->() { return &process_; }
  [[nodiscard]] std::string log() const { return file_text(scratch_.path() / "log"); }

  [[nodiscard]] testing::AssertionResult says(std::string_view words) const {
    if (eventually([&] { return mentions(log(), words); })) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "it has said:\n" << log();
  }

  [[nodiscard]] bool leads() const {
    const std::string said = log();
    return mentions(std::string_view{said}.substr(std::min(said.rfind("leading"), said.size())),
                    "leading, with token");
  }

 private:
  [[nodiscard]] std::vector<std::string> command(const mock::Server& server,
                                                 std::vector<std::string> options) const {
    options.insert(options.begin(),
                   {agent_path(), "--server", server.url(), "--pin", server.certificate().pin, "--user",
                    scratch_.path().filename(), "--password-file", scratch_.file("password", "secret")});
    if (std::ranges::count(options, "--router") == 0)
      options.insert(options.end(), {"--router", "default-global-system-config:tor1"});
    return options;
  }

  Scratch scratch_;
  Process process_;
};

class L2Gateway : public testing::Test {
 protected:
  /// The items that name the logical interface which brings network red to the gateway.
  [[nodiscard]] Items red_connection() const {
    Items items = config;
    const auto is_it = [](const db::NodeId& node) { return node.name.ends_with("port1:100"); };
    std::erase_if(
        items, [&](const db::Item& item) { return !is_it(item.node) && !(item.peer && is_it(*item.peer)); });
    return items;
  }

  [[nodiscard]] std::vector<std::string> alone() const { return {"--vtep", "unix:" + device.socket()}; }
  [[nodiscard]] std::vector<std::string> elected(const std::string& vtep = {}) const {
    return {"--vtep",
            vtep.empty() ? "unix:" + device.socket() : vtep,
            "--election",
            ensemble.hosts() + "/l2gw",
            "--election-timeout",
            "1"};
  }

  /// The device has the whole gateway, and the server neither network red's connection nor a marker.
  void leave_the_device_ahead_of_the_server() {
    device.start();
    fill(server, config);
    AgentProcess first{server, alone()};
    ASSERT_TRUE(device.comes_to_hold(whole_gateway));
    first->end(SIGTERM);
    server.restart(config);
    server.remove(red_connection());
  }

  Items config = contents(read_files({source_directory() / "docs/examples/l2gw.xml"}).value().graph);
  mock::Server server;
  VtepServer device;
  ZooKeeperServer ensemble;
};

}  // namespace ifmap_v1::test
