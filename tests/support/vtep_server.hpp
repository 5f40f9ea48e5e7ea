#pragma once

#include <cstdlib>
#include <optional>
#include <thread>

#include <gtest/gtest.h>

#include "tests/support/observed.hpp"
#include "tests/support/process.hpp"
#include "tests/support/replies.hpp"
#include "tests/support/scratch.hpp"

namespace ifmap::test {

/// For what lies in another process, which can only be asked again.
inline bool eventually(const std::function<bool()>& holds) {
  for (const auto deadline = std::chrono::steady_clock::now() + patience; !holds();) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
  return true;
}

/// Open vSwitch's ovsdb-server with the hardware_vtep schema, seen only through Open vSwitch's own tools.
class VtepServer {
 public:
  VtepServer() { wipe(); }

  [[nodiscard]] std::string socket() const { return scratch_.path() / "db.sock"; }

  void start() {
    process_.emplace(
        std::vector<std::string>{"ovsdb-server", "--remote=punix:" + socket(),
                                 "--unixctl=" + (scratch_.path() / "ctl").string(), "-vsyslog:off", file()},
        scratch_.path() / "server.log");
    ASSERT_TRUE(eventually([this] {
      return shell("ovsdb-client list-dbs unix:" + socket()).find("hardware_vtep") != std::string::npos;
    }));
  }
  void stop() { process_.reset(); }

  /// Stops it, and leaves only the Global row and the ports p1 and p2.
  void wipe() {
    stop();
    const char* given = std::getenv("VTEP_SCHEMA");  // NOLINT(concurrency-mt-unsafe): nothing sets it
    const std::string schema = given != nullptr ? given : "/usr/share/openvswitch/vtep.ovsschema";
    const std::string rows = R"(["hardware_vtep",
      {"op": "insert", "table": "Physical_Port", "row": {"name": "p1"}, "uuid-name": "p1"},
      {"op": "insert", "table": "Physical_Port", "row": {"name": "p2"}, "uuid-name": "p2"},
      {"op": "insert", "table": "Physical_Switch", "uuid-name": "tor",
       "row": {"name": "tor1", "ports": ["set", [["named-uuid", "p1"], ["named-uuid", "p2"]]]}},
      {"op": "insert", "table": "Global", "row": {"switches": ["named-uuid", "tor"]}}])";
    std::filesystem::remove(file());
    ASSERT_EQ(shell("ovsdb-tool create " + file() + " '" + schema + "' && ovsdb-tool transact " + file() +
                    " '" + rows + "' > /dev/null"),
              "");
  }

  /// What `vtep-ctl` prints.
  [[nodiscard]] std::string control(const std::string& arguments) const { return shell(tool() + arguments); }

  /// A line for each logical switch with its tunnel key and tunnels, and for each binding.
  [[nodiscard]] std::string summary() const {
    const std::string each_switch = tool() +
                                    "get Logical_Switch $s tunnel_key -- list-remote-macs $s | sed -n '1p; "
                                    "s/.*unknown-dst -> vxlan_over_ipv4.//p' | xargs echo ${s##*:}";
    return shell("for s in $(" + tool() + "list-ls); do " + each_switch + "; done; for p in p1 p2; do " +
                 tool() + R"(list-bindings tor1 $p | sed "s/^/$p /; s/ [^ ]*:/ /"; done)");
  }

  [[nodiscard]] testing::AssertionResult comes_to_hold(const std::string& expected) const {
    if (eventually([&] { return summary() == expected; })) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the device holds:\n" << summary();
  }

  /// The database is a log, so it grows with every write.
  [[nodiscard]] std::uintmax_t bytes_written() const { return std::filesystem::file_size(file()); }

 private:
  [[nodiscard]] std::string file() const { return scratch_.path() / "vtep.db"; }
  [[nodiscard]] std::string tool() const {
    return "vtep-ctl -vsyslog:off --timeout=30 --db=unix:" + socket() + " ";
  }

  [[nodiscard]] std::string shell(const std::string& command) const {
    Process{{"sh", "-c", command}, scratch_.path() / "output"}.end(0);
    return file_text(scratch_.path() / "output");
  }

  Scratch scratch_;
  std::optional<Process> process_;
};

}  // namespace ifmap::test
