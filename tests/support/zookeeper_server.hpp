#pragma once

#include <optional>

#include "base/http/server.hpp"
#include "ifmap/zookeeper.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace ifmap_v1::test {

/// Debian's ZooKeeper server on loopback. It grants sessions of at most two seconds.
class ZooKeeperServer {
 public:
  ZooKeeperServer() { port_holder_.shut(); }

  /// Returns at once. Clients keep trying until it is up.
  void start(const std::string& address = "127.0.0.1") {
    const std::string settings = "clientPortAddress=" + address +
                                 "\nclientPort=" + std::to_string(port_holder_.url().port) +
                                 "\ndataDir=" + (scratch_.path() / "data").string() +
                                 "\ntickTime=100\nadmin.enableServer=false\nforceSync=no\n";
    process_.emplace(std::vector<std::string>{
        "java", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Dzookeeper.preAllocSize=64", "-cp",
        "/usr/share/java/zookeeper.jar", "org.apache.zookeeper.server.ZooKeeperServerMain",
        scratch_.file("zoo.cfg", settings)});
  }

  void stop() { process_.reset(); }
  void lose_data() const { std::filesystem::remove_all(scratch_.path() / "data"); }

  [[nodiscard]] std::string hosts() const { return port_holder_.url().authority(); }
  [[nodiscard]] std::string port() const { return std::to_string(port_holder_.url().port); }
  [[nodiscard]] zookeeper::Options options(const std::string& host = "127.0.0.1") const {
    return {.address = host + ":" + port() + "/services", .session_timeout = std::chrono::seconds{2}};
  }

 private:
  Scratch scratch_;
  http::Loop loop_;
  /// Bound but not listening: the kernel picks the port, and gives it to no other test.
  http::Server port_holder_{loop_, {}};
  std::optional<Process> process_;
};

}  // namespace ifmap_v1::test
