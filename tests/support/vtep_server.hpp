#pragma once

#include <cstdlib>
#include <optional>

#include <gtest/gtest.h>

#include "tests/support/observed.hpp"
#include "tests/support/process.hpp"
#include "tests/support/replies.hpp"
#include "tests/support/scratch.hpp"

namespace ifmap_v1::test {

/// Open vSwitch's ovsdb-server with the hardware_vtep schema, seen only through Open vSwitch's own tools.
class VtepServer {
 public:
  VtepServer() { wipe(); }

  [[nodiscard]] std::string socket() const { return scratch_.path() / "db.sock"; }

  void start(std::vector<std::string> options = {}) {
    options.insert(options.begin(),
                   {"ovsdb-server", "--remote=punix:" + socket(),
                    "--unixctl=" + (scratch_.path() / "ctl").string(), "-vsyslog:off", file()});
    process_.emplace(std::move(options), scratch_.path() / "server.log");
    ASSERT_TRUE(eventually([this] {
      return shell("ovsdb-client list-dbs unix:" + socket()).find("hardware_vtep") != std::string::npos;
    }));
  }
  void stop() { process_.reset(); }

  /// Stops it, and leaves only the Global row and the ports p1 and p2.
  void wipe(const std::string& version = "1.7.0") {
    stop();
    const std::string schema = schema_of(version);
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

  /// Stops it, and converts its database as an upgrade of the device does.
  void upgrade() {
    stop();
    ASSERT_EQ(shell("ovsdb-tool convert " + file() + " " + schema_of("1.7.0")), "");
  }

  /// The columns of each row, sorted, with commas. Unlike `vtep-ctl`, this works with any schema.
  [[nodiscard]] std::string rows(const std::string& table_and_columns) const {
    return shell("ovsdb-client -f csv --no-headings -d bare dump unix:" + socket() + " hardware_vtep " +
                 table_and_columns +
                 " | tail -n +2 | tr -d '\"' | sed s/default-domain:demo://g | LC_ALL=C sort");
  }

  void transact(const std::string& operation) const {
    ASSERT_EQ(shell("ovsdb-client transact unix:" + socket() + R"( '["hardware_vtep",)" + operation + "]'"),
              "[{\"count\":1}]\n");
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

  [[nodiscard]] std::string log() const { return file_text(scratch_.path() / "server.log"); }

  /// The database is a log, so it grows with every write.
  [[nodiscard]] std::uintmax_t bytes_written() const { return std::filesystem::file_size(file()); }

 private:
  [[nodiscard]] std::string file() const { return scratch_.path() / "vtep.db"; }
  [[nodiscard]] std::string tool() const {
    return "vtep-ctl -vsyslog:off --timeout=30 --db=unix:" + socket() + " ";
  }

  /// Today's schema, without the columns that the agent uses and that came after this version.
  [[nodiscard]] std::string schema_of(const std::string& version) const {
    const char* given = std::getenv("VTEP_SCHEMA");  // NOLINT(concurrency-mt-unsafe): nothing sets it
    std::string todays = given != nullptr ? given : "/usr/share/openvswitch/vtep.ovsschema";
    if (version == "1.7.0") return todays;
    std::string edit = "del(.cksum, .tables.Global.columns.other_config)";
    if (version < "1.6.0") edit += " | del(.tables.Logical_Switch.columns.replication_mode)";
    if (version < "1.5.1") edit += " | del(.tables.Logical_Switch.columns.other_config)";
    if (version < "1.5.0") edit += " | .tables.Physical_Locator |= del(.columns.tunnel_key, .indexes[0][2])";
    return scratch_.file("old.ovsschema",
                         shell("jq '" + edit + " | .version = \"" + version + "\"' '" + todays + "'"));
  }

  [[nodiscard]] std::string shell(const std::string& command) const {
    Process{{"sh", "-c", command}, scratch_.path() / "output"}.end(0);
    return file_text(scratch_.path() / "output");
  }

  Scratch scratch_;
  std::optional<Process> process_;
};

}  // namespace ifmap_v1::test
