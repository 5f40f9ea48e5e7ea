// From the objects of Contrail's API to items, and which values say the same.

#include <boost/json/parse.hpp>
#include <gtest/gtest.h>

#include "ifmap/contrail/same_value.hpp"
#include "ifmap/contrail/translator.hpp"
#include "tests/support/items.hpp"

namespace ifmap_v1::test {
namespace {

Items translated(const std::string& type, std::string_view json) {
  return contrail::items_of(type, boost::json::parse(json));
}

/// Whether a server's XML says what the API says of that property.
bool agrees(const std::string& name, const std::string& json, const std::string& xml) {
  const Items items =
      translated("t", R"({"fq_name": ["n"], ")" + contrail::field_name(name) + R"(": )" + json + "}");
  return contrail::is_the_same_value(
      items.at(0).metadata, parse_metadata("<contrail:" + name + ">" + xml + "</contrail:" + name + ">"));
}

TEST(Translator, MakesTheParentsLinkThePropertiesAndTheReferences) {
  db::Item target = link("routing-instance:d:p:n:r", "route-target:target:1:2", "instance-target");
  target.metadata.value.content = "<import-export>export</import-export>";
  EXPECT_EQ(
      translated("routing-instance", R"({
      "fq_name": ["d", "p", "n", "r"], "name": "r", "uuid": "u", "href": "h",
      "parent_type": "virtual-network", "parent_uuid": "v", "parent_href": "h",
      "display_name": "a<b", "static_route_entries": null, "routing_instance_is_default": false,
      "route_target_refs": [{"to": ["target:1:2"], "uuid": "w", "attr": {"import_export": "export", "x": null}}],
      "virtual_machine_interface_back_refs": [{"to": ["i"], "uuid": "i"}]})"),
      (Items{link("virtual-network:d:p:n", "routing-instance:d:p:n:r", "virtual-network-routing-instance"),
             property("routing-instance:d:p:n:r", "display-name", "a<b"),
             property("routing-instance:d:p:n:r", "routing-instance-is-default", "false"), target}));
  EXPECT_EQ(translated("domain", R"({"fq_name": ["d"]})"),
            Items{link("config-root:root", "domain:d", "config-root-domain")});
}

TEST(SameValue, IsNotFooledByTheFormOfAValue) {
  EXPECT_TRUE(agrees("is-shared", "true", "True"));
  EXPECT_TRUE(agrees("p", R"({"b": 2, "a_a": "x & y"})", "<a-a>x &amp; y</a-a><b>2</b>"));
  EXPECT_TRUE(agrees("p", R"({"addr_from_start": true})", "<addr_from_start>true</addr_from_start>"));
  EXPECT_TRUE(agrees("p", R"({"a": [], "b": {}, "c": ""})", "<b/><c></c>"));
  EXPECT_TRUE(
      agrees("p", R"({"key_value_pair": [{"key": "a"}, {"key": "b"}]})",
             "<key-value-pair><key>b</key></key-value-pair><key-value-pair><key>a</key></key-value-pair>"));
  EXPECT_TRUE(agrees("id-perms", R"({"enable": true, "last_modified": "2"})",
                     "<enable>true</enable><last-modified>1</last-modified>"));
}

TEST(SameValue, IsNotFooledByTheSchemasDefaults) {
  EXPECT_TRUE(
      agrees("p", R"({"a": 1})", "<admin-down>false</admin-down><a>1</a><enable-dhcp>true</enable-dhcp>"));
  EXPECT_TRUE(
      agrees("p", R"({"port": {}})", "<port><start-port>0</start-port><end-port>65535</end-port></port>"));
  EXPECT_FALSE(agrees("p", R"({"a": 1})", "<a>1</a><admin-down>true</admin-down>"));
  EXPECT_FALSE(agrees("p", R"({"a": 1})", "<a>1</a><enable-dhcp>false</enable-dhcp>"));
  EXPECT_FALSE(agrees("p", R"({"enable_dhcp": false})", "<enable-dhcp>true</enable-dhcp>"));
  EXPECT_FALSE(agrees("p", R"({"a": 1, "vlan_tag": null})", "<a>1</a><vlan-tag>5</vlan-tag>"));
}

TEST(SameValue, SeesEveryOtherDifference) {
  EXPECT_FALSE(agrees("p", R"({"rule": {"action": "deny"}})", "<rule><action>pass</action></rule>"));
  EXPECT_FALSE(agrees("p", R"({"rule": ["a", "b"]})", "<rule>b</rule><rule>a</rule>"));
  EXPECT_FALSE(agrees("p", R"({"rule": ["a"]})", "<rule>a</rule><rule>a</rule>"));
  EXPECT_FALSE(agrees("p", R"({"port": [0, 5]})", "<port>5</port>"));
  EXPECT_FALSE(agrees("p", R"({"a": 1, "b": 2})", "<a>1</a>"));
  EXPECT_FALSE(agrees("id-perms", R"({"enable": false})", "<enable>true</enable>"));
  EXPECT_FALSE(agrees("is-shared", "false", "True"));
}

}  // namespace
}  // namespace ifmap_v1::test
