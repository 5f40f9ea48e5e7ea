#include <boost/json/parse.hpp>
#include <gtest/gtest.h>

#include "ifmap/formats/json_document.hpp"
#include "ifmap/mock/generator.hpp"
#include "tests/support/follower.hpp"
#include "tests/support/snapshots.hpp"

namespace ifmap_v1::test {
namespace {

Items small_cloud() {
  return {link("config-root:root", "project:demo", "config-root-project"),
          link("project:demo", "network:demo:red", "project-network"),
          link("project:demo", "port:demo:p1", "project-port"),
          link("port:demo:p1", "network:demo:red", "uplink", "fast"),
          link("port:demo:p1", "vm:web", "port-vm"),
          id_perms("vm:web", {1, 2}),
          property("network:demo:red", "display-name", "red net")};
}

TEST(Formats, TextHasOneItemALine) {
  EXPECT_EQ(as_text(Format::text, small_cloud(), {.around = "demo:red"}),
            "node\tnetwork:demo:red\tdisplay-name\tred net\n"
            "node\tport:demo:p1\n"
            "node\tproject:demo\n"
            "link\tnetwork:demo:red\tproject-network\tproject:demo\n"
            "link\tport:demo:p1\tproject-port\tproject:demo\n"
            "link\tnetwork:demo:red\tuplink\tport:demo:p1\tfast\n");
}

TEST(Formats, ATreeShowsEachNodeAndEachLinkOnce) {
  EXPECT_EQ(as_text(Format::tree, small_cloud()),
            "config-root:root\n"
            "└─ project:demo\n"
            "   ├─ network:demo:red\n"
            "   │    display-name: red net\n"
            "   └─ port:demo:p1\n"
            "      ├─→ network:demo:red  (uplink: fast)\n"
            "      └─ vm:web\n"
            "           uuid: 00000000-0000-0001-0000-000000000002\n");
  const Items many = mock::generate(2000);
  const std::string tree = as_text(Format::tree, many);
  std::size_t branches = 0;
  for (std::size_t at = tree.find("─"); at != std::string::npos; at = tree.find("─", at + 1)) ++branches;
  EXPECT_EQ(branches, snapshot_of(many).graph.read().counts().links);
}

TEST(Formats, RepeatsBecomeOneArrayWhereverTheyStand) {
  const std::string json =
      as_text(Format::ndjson, {with_xml("t:n", "<p u='1'><b>1</b><a/>x<b>2</b><u>3</u></p>")});
  EXPECT_EQ(
      json.substr(0, json.find('\n')),
      R"({"node":{"type":"t","name":"n","properties":{"p":{"@u":"1","b":["1","2"],"a":null,"u":"3","#text":"x"}}}})");
}

TEST(Formats, NoFormatLetsATerminalControlThrough) {
  const std::string hostile =
      "a\x7f\xc2\x9b"
      "31m\xe2\x80\xae\r\n\t\"\\";  // NOLINT(misc-misleading-bidirectional)
  const Items items{property("t:" + hostile, "note", hostile), link("t:" + hostile, "t:b", "tie", hostile)};
  for (const Format format :
       {Format::json, Format::ndjson, Format::xml, Format::text, Format::tree, Format::dot}) {
    const std::string text = as_text(format, items);
    EXPECT_EQ(text.find_first_of("\x7f\x9b\xae\r"), std::string::npos) << text;
  }
  EXPECT_EQ(contents(read_back(as_text(Format::xml, items))->graph), sorted(items));
  EXPECT_EQ(
      boost::json::parse(as_text(Format::json, items)).at_pointer("/nodes/0/properties/note").as_string(),
      hostile);
  EXPECT_EQ(as_text(Format::text, {property("t:n", "note", hostile)}),
            "node\tt:n\tnote\t"
            R"(a\x7f\xc2\x9b31m\xe2\x80\xae\x0d\x0a\x09"\\)"
            "\n");
}

TEST(Selectors, ChooseByTypeNameAndDistance) {
  const auto count = [](const Selector& selector) { return as_text(Format::count, small_cloud(), selector); };
  EXPECT_EQ(count({.types = {"network", "port"}}), "2 nodes, 1 properties, 1 links\n");
  EXPECT_EQ(count({.types = {"port-vm"}}), "0 nodes, 0 properties, 1 links\n");
  EXPECT_EQ(count({.name = "demo:*"}), "2 nodes, 1 properties, 1 links\n");
  EXPECT_EQ(count({.around = "vm:web", .depth = 0}), "1 nodes, 1 properties, 0 links\n");
  EXPECT_EQ(count({.around = "00000000-0000-0001-0000-000000000002", .depth = 2}),
            "4 nodes, 2 properties, 4 links\n");
  EXPECT_EQ(count({.types = {"network"}, .around = "web", .depth = 2}), "1 nodes, 1 properties, 0 links\n");
  EXPECT_THROW(count({.around = "db"}), std::invalid_argument);
}

TEST(Selectors, APartOfAGraphNeverPassesForTheWhole) {
  for (const Format format : {Format::xml, Format::json, Format::ndjson}) {
    EXPECT_TRUE(read_back(as_text(format, small_cloud()))->complete);
    const Snapshot part = read_back(as_text(format, small_cloud(), {.name = "*o*"})).value();
    EXPECT_FALSE(part.complete || part.marker);
  }
  const std::string lines = as_text(Format::ndjson, small_cloud());
  EXPECT_FALSE(read_back(lines.substr(lines.find('\n')))->complete);
  EXPECT_FALSE(read_back(lines.substr(0, lines.rfind("{\"link\"")))->complete);
}

TEST(Selectors, AFeedAddsUpToWhatADumpShows) {
  std::mt19937 random{5};
  for (const Selector& selector :
       {Selector{.around = "t0:1", .depth = 1}, Selector{.around = "2", .depth = 2},
        Selector{.types = {"t1"}, .name = "[1-4]"}}) {
    Snapshot live;
    db::Stage stage{live.graph};
    stage.update(property("t0:1", "anchor"));
    stage.update(property("t1:2", "anchor"));
    Follower follower;
    const db::Feed feed =
        subscribe(live.graph, selector, [&](const db::Changes& changes) { follower.apply(changes); });
    for (int step = 0; step < 300; ++step) {
      if (random() % 3 == 0) {
        stage.update(random_item(random));
      } else {
        stage.remove(random_item(random));
      }
      stage.commit();
      live.graph.wait_for_callbacks();
      if (step % 20 != 0) continue;
      std::ostringstream xml;
      write(xml, live, Format::xml, selector);
      ASSERT_EQ(follower.items(), contents(read_back(xml.str())->graph));
    }
  }
}

TEST(JsonText, StaysWholeAroundBytesThatAreNotUtf8) {
  EXPECT_EQ(formats::serialise(boost::json::array{"caf\xE9", "\xC3\"x", "\xE2\x80"}),
            R"(["caf\ufffd","\ufffd\"x","\ufffd\ufffd"])");
}

TEST(JsonDumps, ReadBackToTheSameText) {
  Items items = mock::generate(300);
  items.push_back(with_xml("t:n", "<p u='&quot;'><b>1</b><b><c/></b>&lt;</p>"));
  items.push_back(in_bag(property("t:n", "tag", "x")));
  items.push_back(in_bag(property("t:n", "tag", "y")));
  const std::string json = as_text(Format::json, items);
  for (const std::string& saved : {json, as_text(Format::ndjson, items), "\xEF\xBB\xBF\r\n" + json + "\r\n",
                                   in_utf16(json), in_utf16(json, true)}) {
    std::ostringstream again;
    write(again, read_back(saved).value(), Format::json);
    EXPECT_EQ(again.str(), json);
  }
}

TEST(JsonDumps, ErrorsNameTheCauseAndThePlace) {
  const auto problem = [](std::string_view text) {
    const std::string message = read_back(text).error().message;
    return message.substr(message.find("dump: ") + 6);
  };
  EXPECT_EQ(problem("{\"nodes\":[\n{}\n"), "line 3: it is cut off before the end of the JSON");
  EXPECT_EQ(problem("{\"nodes\":[\n,]}"), "line 2: broken JSON: syntax error");
  EXPECT_EQ(problem(R"({"nodes":[{"type":"t"}],"links":[]})"), R"(nodes[0]: a node or a link has no "name")");
  EXPECT_EQ(problem(R"({"node":{"type":"t","name":"n","properties":{"p":{"a><b":1}}}})"),
            "object 1: 'a><b' is not a name that XML allows");
  EXPECT_EQ(problem("[1]"), "object 1: it is not a dump, which has \"nodes\" and \"links\"");
  EXPECT_EQ(problem(R"({"name":"other"})"), R"(object 1: it is not a dump, which has "nodes" and "links")");
  EXPECT_EQ(problem(R"({"event":"deleted","node":{}})"), "object 1: it is an event, not a dump");
}

}  // namespace
}  // namespace ifmap_v1::test
