#include <future>
#include <thread>

#include <boost/asio/io_context.hpp>
#include <gtest/gtest.h>

#include "db/internal/access.hpp"
#include "ifmap/db/asio.hpp"
#include "ifmap/db/dependencies.hpp"
#include "tests/support/items.hpp"

namespace ifmap_v1::test {
namespace {

using Names = std::vector<std::string>;

Names names_in(const db::Graph& graph, std::string_view type, std::string_view prefix) {
  const db::View view = graph.read();
  Names names;
  for (const db::Node node : view.nodes(type, prefix)) names.emplace_back(node.name());
  return names;
}

TEST(Reading, ListsNodesByNameWithAPrefixAlsoAfterLaterCommits) {
  db::Graph graph;
  resync(graph, {property("n:demo:red", "p"), property("n:demo:blue", "p"), property("n:other", "p"),
                 property("o:demo:x", "p")});
  EXPECT_EQ(names_in(graph, "n", "demo:"), (Names{"demo:blue", "demo:red"}));
  resync(graph, {property("n:demo:red", "p"), link("n:demo:green", "n:demo", "l")});
  EXPECT_EQ(names_in(graph, "n", ""), (Names{"demo", "demo:green", "demo:red"}));
  EXPECT_EQ(names_in(graph, "o", ""), Names{});
}

TEST(Reading, TheSameNameWithANewUuidIsAReplacementAndTheOldUuidIsForgotten) {
  const db::Uuid old_uuid = db::Uuid::parse("7285b8b4-63e7-4251-8690-bbef70c2ccc1");
  const db::Uuid new_uuid{UINT64_MAX, 1};
  EXPECT_EQ(new_uuid.to_string(), "ffffffff-ffff-ffff-0000-000000000001");
  EXPECT_THROW(db::Uuid::parse("7285b8b4"), std::invalid_argument);
  db::Graph graph;
  const auto name_of = [&](db::Uuid uuid) {
    const db::View view = graph.read();
    const std::optional<db::Node> node = view.find(uuid);
    return node && node->uuid() == uuid ? std::string{node->name()} : "nothing";
  };
  resync(graph, {id_perms("vm:web", old_uuid)});
  EXPECT_EQ(name_of(old_uuid), "web");
  db::Changes last;
  const db::Feed feed = graph.subscribe({}, [&](const db::Changes& changes) { last = changes; });
  graph.wait_for_callbacks();

  resync(graph, {id_perms("vm:web", new_uuid)});
  graph.wait_for_callbacks();
  EXPECT_TRUE(std::get<db::NodeChange>(last.at(0)).replaced);
  EXPECT_EQ(name_of(old_uuid), "nothing");
  resync(graph, {id_perms("vm:renamed", new_uuid)});
  EXPECT_EQ(name_of(new_uuid), "renamed");

  // Also if it had none in between, and the consumer hears of both steps at once.
  graph.wait_for_callbacks();
  std::promise<void> resume;
  db::Access::after_changes(graph, [paused = resume.get_future().share()] { paused.wait(); });
  resync(graph, {property("vm:renamed", "p")});
  resync(graph, {id_perms("vm:renamed", old_uuid)});
  resume.set_value();
  graph.wait_for_callbacks();
  EXPECT_TRUE(std::get<db::NodeChange>(last.at(0)).replaced);
}

TEST(Reading, AUuidStaysWithTheNodeThatHasItWhenOthersClaimItToo) {
  const db::Uuid uuid{1, 1};
  db::Graph graph;
  const auto holder_among = [&](const Items& items) {
    resync(graph, items);
    const db::View view = graph.read();
    return std::string{view.find(uuid).value().name()};
  };
  // The items that go leave slots behind, which come before those of the holder.
  EXPECT_EQ(holder_among({property("n:x", "p"), property("n:y", "p"), id_perms("n:a", uuid)}), "a");
  EXPECT_EQ(holder_among({property("n:x", "p"), id_perms("n:a", uuid)}), "a");
  EXPECT_EQ(holder_among({property("n:x", "p"), id_perms("n:a", uuid), id_perms("n:b", uuid)}), "a");
  EXPECT_EQ(holder_among({property("n:x", "p"), id_perms("n:b", uuid)}), "b");
  EXPECT_EQ(holder_among({id_perms("n:b", uuid)}), "b");
  EXPECT_EQ(holder_among({id_perms("n:b", uuid), id_perms("n:c", uuid)}), "b");
}

TEST(Reading, TypedAccessByPath) {
  const std::string rules =
      R"(<rules><rule id="a&amp;b"><port>80</port></rule><rule><port> 443 </port></rule><none/><on>True</on></rules>)";
  db::Graph graph;
  resync(graph, {id_perms("n:a", {UINT64_MAX, 1}),
                 {{"n", "a"}, {}, parse_metadata(rules)},
                 property("n:a", "name", "x<y"),
                 in_bag(property("n:a", "tag", "-1")),
                 in_bag(property("n:a", "tag", "2"))});
  const db::View view = graph.read();
  const db::Node node = view.find("n", "a").value();
  EXPECT_EQ(node.get<bool>("id-perms/enable"), true);
  EXPECT_EQ(node.get<bool>("rules/on"), true);
  EXPECT_EQ(node.get<std::uint64_t>("id-perms/uuid/uuid-mslong"), UINT64_MAX);
  EXPECT_EQ(node.get<std::string>("name"), "x<y");
  EXPECT_EQ(node.get<std::string>("rules/rule/@id"), "a&b");
  EXPECT_EQ(node.get_all<int>("rules/rule/port"), (std::vector{80, 443}));
  EXPECT_EQ(node.get_all<double>("tag"), (std::vector{-1.0, 2.0}));
  EXPECT_TRUE(node.get_all<db::Value>("rules/rule").at(0) ==
              (db::Value{R"( id="a&amp;b")", "<port>80</port>"}));
  EXPECT_EQ(node.get<int>("rules/none"), std::nullopt);
  EXPECT_EQ(node.get<int>("absent/port"), std::nullopt);
  EXPECT_EQ(parse_metadata(rules).xml(), rules);

  const auto error_of = [](auto read) -> std::string {
    try {
      std::ignore = read();
    } catch (const db::WrongType& error) {
      return error.what();
    }
    return "no error";
  };
  EXPECT_EQ(error_of([&] { return node.get<bool>("name"); }), "name: 'x<y' is not a boolean, in n:a");
  EXPECT_EQ(error_of([&] { return node.get<int>("id-perms/enable"); }),
            "id-perms/enable: 'true' is not a whole number, in n:a");
  EXPECT_EQ(error_of([&] { return node.get_all<std::uint8_t>("rules/rule/port"); }),
            "rules/rule/port: 443 is out of range, in n:a");
  EXPECT_EQ(error_of([&] { return node.get<int>("rules/rule/port"); }),
            "rules/rule/port: it repeats, so it needs get_all(), in n:a");
  EXPECT_EQ(error_of([&] { return node.get<std::string>("rules"); }),
            "rules: it holds elements, not text, in n:a");
}

TEST(Reading, AFeedOnAnAsioExecutorRunsThereMergedAndSurvivesAThrow) {
  boost::asio::io_context context;
  std::string reported;
  db::Graph graph{[&](std::string_view what) { reported = what; }};
  std::vector<std::size_t> sizes;
  db::Feed feed = graph.subscribe(
      {},
      [&, here = std::this_thread::get_id()](const db::Changes& changes) {
        EXPECT_EQ(std::this_thread::get_id(), here);
        sizes.push_back(changes.size());
        throw std::runtime_error{"oops"};
      },
      db::on(context.get_executor()));
  for (int round = 0; round < 100; ++round)
    resync(graph, {property("n:" + std::to_string(round), "p"), property("n:a", "p")});
  EXPECT_EQ(context.poll(), 1U);
  resync(graph, {});
  feed = {};
  context.restart();
  context.poll();
  EXPECT_EQ(sizes, std::vector<std::size_t>{2});
  graph.wait_for_callbacks();
  EXPECT_EQ(reported, "oops");
}

TEST(Dependencies, AChangeSpreadsAlongTheRulesAndNoFurther) {
  const std::vector<db::DependencyRule> rules{{"instance", db::itself, {"connection"}},
                                              {"instance", "target", {"connection"}},
                                              {"instance", "connection"},
                                              {"router", db::itself, {"peering"}},
                                              {"router", "peering", {"peering"}}};
  db::Graph graph;
  resync(graph,
         {link("instance:a", "instance:b", "connection"), link("instance:b", "instance:c", "connection"),
          link("instance:a", "network:n", "parent"), link("router:x", "router:y", "peering"),
          link("router:y", "router:z", "peering"), link("router:z", "router:x", "peering")});
  const auto affected = [&](const db::Change& change) {
    const db::Affected all = db::affected_by(graph.read(), {change}, rules);
    std::string text;
    for (const db::NodeId& node : all.nodes) text.append(node.name).append(" ");
    for (const db::LinkId& each : all.links)
      text.append(each.ends[0].name).append(each.ends[1].name).append(" ");
    return text;
  };
  EXPECT_EQ(affected(db::NodeChange{.id = {"instance", "a"}}), "a b ab ");
  EXPECT_EQ(
      affected(db::LinkChange{db::ChangeKind::deleted, {"target", {{{"instance", "c"}, {"target", "t"}}}}}),
      "b c bc ct ");
  EXPECT_EQ(affected(db::NodeChange{.id = {"network", "n"}}), "n ");
  EXPECT_EQ(affected(db::NodeChange{.id = {"router", "x"}}), "x y z xy xz yz ");
  EXPECT_EQ(affected(db::NodeChange{db::ChangeKind::deleted, {"router", "gone"}}), "gone ");
}

}  // namespace
}  // namespace ifmap_v1::test
