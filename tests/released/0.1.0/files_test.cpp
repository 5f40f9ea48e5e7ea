// What release 0.1.0 stored must open whole.
#include <algorithm>
#include <iterator>
#include <set>

#include <boost/algorithm/string/replace.hpp>
#include <gtest/gtest.h>

#include "ifmap/client.hpp"
#include "ifmap/mock/server.hpp"
#include "ifmap/snapshot.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/scratch.hpp"

namespace ifmap::release_0_1_0::files {
namespace {

using Items = std::vector<db::Item>;
using Lines = std::multiset<std::string>;

const std::filesystem::path directory = test::source_directory() / "tests/released/0.1.0/files";
const Marker stored_marker{R"(prod "east" <é>)", 18446744073709551557U};

db::Metadata contrail(const char* name, const char* content = "", const char* attributes = "") {
  return {name, "http://www.contrailsystems.com/vnc_cfg.xsd", db::Cardinality::single, {attributes, content}};
}
db::Metadata lab(const char* name, const char* content = "") {
  return {name, "urn:example:lab", db::Cardinality::single, {"", content}};
}
db::Metadata standard(const char* name, db::Cardinality cardinality, const char* content = "") {
  return {name, "http://www.trustedcomputinggroup.org/2010/IFMAP-METADATA/2", cardinality, {"", content}};
}

/// The graph of input.xml. It is spelled out so that a fault in a reader cannot be on both sides.
Items stored_items() {
  using enum db::Cardinality;
  const db::NodeId root{"config-root", "root"};
  const db::NodeId domain{"domain", "default-domain"};
  const db::NodeId red{"virtual-network", "default-domain:demo:red"};
  const db::NodeId quoted{"virtual-network", R"(default-domain:a b "c" 'd' <e> & \f)"};
  const db::NodeId foreign{"virtual-network", "default-domain:réseau:网络:🌐"};
  const db::NodeId one{"bgp-router", "one"};
  const db::NodeId two{"bgp-router", "two"};
  const db::NodeId ip{"ip-address", "192.0.2.7"};
  const db::NodeId mac{"mac-address", "02:00:00:00:00:07"};
  const db::NodeId request{"access-request", "pdp:42"};
  const char* permissions =
      "<uuid><uuid-mslong>18446744073709551615</uuid-mslong><uuid-lslong>7</uuid-lslong></uuid>"
      "<enable>true</enable><description/>";
  const char* targets =
      "<route-target>target:64512:2</route-target><route-target>target:64512:1</route-target>"
      "<route-target>target:64512:2</route-target>";
  const char* session = R"(<session id="1"><family>inet</family><family>inet6</family></session>)";
  return {
      {root, domain, contrail("config-root-domain")},
      {root, one, contrail("config-root-bgp-router")},
      {domain, red, contrail("domain-virtual-network")},
      {domain, quoted, contrail("domain-virtual-network")},
      {domain, foreign, contrail("domain-virtual-network")},
      {red, {}, contrail("id-perms", permissions)},
      {red, {}, contrail("route-target-list", targets)},
      {red, {}, contrail("rate", "100", R"( note="&quot;a&quot; &lt; b &amp; c" unit="Mbit/s")")},
      {red, {}, contrail("is-shared")},
      {quoted, {}, contrail("display-name", R"(a &lt;b&gt; &amp; "c" 'd' \e)")},
      {quoted, {}, contrail("annotations", "  two\nlines\tand a tab ")},
      {foreign, {}, contrail("display-name", "réseau 网络 🌐")},
      {one, one, contrail("bgp-peering")},
      {one, two, contrail("bgp-peering", session)},
      {one, two, contrail("backup")},
      {two, {}, lab("location", "<rack>4</rack>")},
      {two, ip, lab("listens-on")},
      {ip, mac, standard("ip-mac", multi, "<dhcp-server>a</dhcp-server>")},
      {ip, mac, standard("ip-mac", multi, "<dhcp-server>b</dhcp-server>")},
      {{"ip-address", "192.0.2.7%blue~21"}, mac, standard("ip-mac", multi)},
      {{"ip-address", "2001:db8:0:0:0:0:0:7"}, mac, standard("ip-mac", multi)},
      {request, mac, standard("access-request-mac", single)},
      {request, {{"device", "switch & 1"}}, standard("authenticated-by", single)},
      {request, {{"device", "key%aik-name"}}, standard("access-request-device", single)},
      {request, {{"identity", "username:joe"}}, standard("authenticated-as", single)},
      {request, {{"identity", "other:32939~2badge:7"}}, standard("authenticated-as", single)},
      {request, {}, standard("capability", multi, "<name>print</name>")},
      {request, {}, standard("capability", multi, "<name>scan</name>")},
      {request, {}, standard("capability", multi, "<name>scan</name>")},
  };
}

/// As text, so that a failure shows which differ. JSON holds neither namespaces nor cardinalities, nor which
/// way an empty element was spelled.
Lines lines_of(Items items, bool from_json) {
  Lines lines;
  for (db::Item& item : items) {
    if (item.peer && *item.peer < item.node) std::swap(item.node, *item.peer);
    std::string line = to_string(item.node) + " | " + (item.peer ? to_string(*item.peer) : "");
    line += " | " + item.metadata.xml();
    if (from_json) {
      boost::replace_all(line, "<description></description>", "<description/>");
    } else {
      line += " | " + item.metadata.xml_namespace;
      line += item.metadata.cardinality == db::Cardinality::multi ? " multi" : " single";
    }
    lines.insert(line);
  }
  return lines;
}

Lines without(const Lines& all, const Lines& some) {
  Lines rest;
  std::ranges::set_difference(all, some, std::inserter(rest, rest.end()));
  return rest;
}

void expect_whole(const db::Graph& graph, bool from_json) {
  Items items;
  const db::View view = graph.read();
  view.for_each_item([&](const db::Item& item) { items.push_back(item); });
  const Lines found = lines_of(items, from_json);
  const Lines stored = lines_of(stored_items(), from_json);
  EXPECT_EQ(without(stored, found), Lines{}) << "are lost";
  EXPECT_EQ(without(found, stored), Lines{}) << "were never stored";
  EXPECT_EQ(view.counts().nodes, 16U);
}

void expect_whole_dump(const char* name, bool from_json) {
  const Snapshot snapshot = read_files({directory / name}).value();
  expect_whole(snapshot.graph, from_json);
  EXPECT_TRUE(snapshot.complete) << snapshot.reason;
  EXPECT_EQ(snapshot.marker, stored_marker);
  EXPECT_EQ(snapshot.from_json, from_json);
}

void expect_whole_cache(const char* name, const std::optional<Marker>& marker, EndOfRib end_of_rib) {
  // A client renames a cache that it takes for damaged, so it gets a copy.
  const test::Scratch scratch;
  std::filesystem::copy_file(directory / name, scratch.path() / name);
  const mock::Server never_asked;
  std::string warnings;
  {
    const Client client{{.servers = {never_asked.url()},
                         .user = "reader",
                         .end_of_rib = end_of_rib,
                         .cache = scratch.path() / name,
                         .on_log = [&](LogLevel level, std::string_view text) {
                           if (level >= LogLevel::warning) warnings.append(text).append("\n");
                         }}};
    expect_whole(client.graph(), false);
    EXPECT_TRUE(client.status().cached);
    EXPECT_EQ(client.status().marker, marker);
  }
  EXPECT_EQ(warnings, "");  // Only now, because the destructor waits for the callbacks.
}

TEST(Released010Files, XmlDump) { expect_whole_dump("dump.xml", false); }
TEST(Released010Files, JsonDump) { expect_whole_dump("dump.json", true); }
TEST(Released010Files, NdjsonDump) { expect_whole_dump("dump.ndjson", true); }
TEST(Released010Files, MarkedCache) { expect_whole_cache("marked.cache", stored_marker, EndOfRib::marker); }
TEST(Released010Files, UnmarkedCache) { expect_whole_cache("unmarked.cache", {}, EndOfRib::quiet); }

}  // namespace
}  // namespace ifmap::release_0_1_0::files
