// A program's use of the graph in release 0.1.0.
#include <atomic>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <gtest/gtest.h>

#include "ifmap/db/asio.hpp"
#include "ifmap/db/changes.hpp"
#include "ifmap/db/dependencies.hpp"
#include "ifmap/db/graph.hpp"
#include "ifmap/db/item.hpp"
#include "ifmap/db/local.hpp"
#include "ifmap/db/stage.hpp"
#include "ifmap/db/uuid.hpp"
#include "ifmap/db/value.hpp"
#include "ifmap/db/view.hpp"
#include "ifmap/namespace.hpp"
#include "tests/released/numbered.hpp"

namespace ifmap::release_0_1_0::graphs {
namespace {

using namespace std::chrono_literals;
using db::ChangeKind;

static_assert(are_numbered_in_order(db::Cardinality::single, db::Cardinality::multi));
static_assert(are_numbered_in_order(ChangeKind::added, ChangeKind::changed, ChangeKind::deleted));
static_assert(std::same_as<ifmap_v1::db::Change, std::variant<db::NodeChange, db::LinkChange>>);

const db::NodeId net{"net", "red"};
const db::NodeId vm{"vm", "one"};
const db::Value ids{"", "<uuid><uuid-mslong>1</uuid-mslong><uuid-lslong>2</uuid-lslong></uuid>"};
const db::Item property{vm, {}, {"id-perms", "urn:x", db::Cardinality::single, ids}};
const db::Item wire{net, vm, {"wire", "urn:x", db::Cardinality::single, {"", "7"}}};
const db::LinkId wire_id{"wire", {net, vm}, "urn:x"};

db::Graph filled_graph() {
  db::Graph graph;
  db::Stage stage{graph};
  stage.update(property);
  stage.update(wire);
  stage.commit();
  return graph;
}

TEST(Released010Db, FieldsOfItems) {
  EXPECT_TRUE(net.type == "net" && net.name == "red" && net < vm);
  EXPECT_TRUE(wire_id.type == "wire" && wire_id.ends[1] == vm && wire_id.xml_namespace == "urn:x");
  const db::Value value{" a=\"1\"", "b"};
  EXPECT_TRUE(value.attributes == " a=\"1\"" && value.content == "b" && ids < value);
  const db::Metadata data{"n", "urn:x", db::Cardinality::multi, value};
  EXPECT_TRUE(data.name == "n" && data.xml_namespace == "urn:x" &&
              data.cardinality == db::Cardinality::multi && data.value == value && data < wire.metadata);
  EXPECT_EQ(data.xml(), "<n a=\"1\">b</n>");
  EXPECT_TRUE(wire.node == net && wire.peer == vm && wire.metadata.name == "wire" && wire < property);
  const db::Uuid uuid{1, 2};
  EXPECT_TRUE(uuid.high == 1 && uuid.low == 2 && db::Uuid{} < uuid);
  const db::LocalItem local{net, db::End{uuid}, data};
  EXPECT_TRUE(local.node == db::End{net} && local.peer == db::End{uuid} && local.metadata == data);
}

TEST(Released010Db, FieldsOfChanges) {
  const db::NodeChange node{ChangeKind::changed, vm, {property.metadata}, {}, true};
  EXPECT_TRUE(node.kind == ChangeKind::changed && node.id == vm && node.before.size() == 1 &&
              node.after.empty() && node.replaced && node != db::NodeChange{});
  EXPECT_TRUE(node.changed_properties().contains("id-perms"));
  const db::LinkChange link{ChangeKind::changed, wire_id, {wire.metadata}, {}, true};
  EXPECT_TRUE(link.kind == ChangeKind::changed && link.id == wire_id && link.before.size() == 1 &&
              link.after.empty() && link.replaced && link != db::LinkChange{});
  const db::Filter filter{{"a"}, {"b"}};
  EXPECT_TRUE(filter.types.at(0) == "a" && filter.link_types.at(0) == "b");
  const db::Walk walk{net, {{"net", {"wire"}}}};
  EXPECT_TRUE(walk.start == net && walk.follow.contains("net"));
  const db::DependencyRule rule{"a", "b", {"c"}};
  EXPECT_TRUE(rule.type == "a" && rule.via == "b" && rule.follow.at(0) == "c");
  const db::Affected affected{{net}, {wire_id}};
  EXPECT_TRUE(affected.nodes.contains(net) && affected.links.contains(wire_id));
}

TEST(Released010Db, FieldsOfCounts) {
  const db::Counts counts{1, 2, 3};
  EXPECT_TRUE(counts.nodes == 1 && counts.properties == 2 && counts.links == 3 && counts.items() == 5);
  const db::TypeCounts types{{{"a", 1}}, {{"b", 2}}};
  EXPECT_TRUE(types.nodes.at("a") == 1 && types.links.at("b") == 2);
  db::Difference sum{1, 2, 3};
  EXPECT_TRUE(sum.added == 1 && sum.changed == 2 && sum.deleted == 3 && !sum.empty());
  EXPECT_EQ((sum += db::Difference{1, 1, 1}), (db::Difference{2, 3, 4}));
  const db::DeletesPage page{"a", 1, 2};
  EXPECT_TRUE(page.type == "a" && page.offset == 1 && page.limit == 2);
  const db::Stage::Usage usage{1, 2};
  EXPECT_TRUE(usage.memory == 1 && usage.fullest_bag == 2);
}

TEST(Released010Db, Values) {
  const db::Value value{" unit=\"s\"", "<on>true</on><n>-1</n><n>2</n><share>0.5</share>"};
  EXPECT_FALSE(value.empty());
  EXPECT_EQ(value.get<std::string>("@unit"), "s");
  EXPECT_EQ(value.get<bool>("on"), true);
  EXPECT_EQ(value.get<double>("share"), 0.5);
  EXPECT_EQ(value.get<db::Value>("on").value().text(), "true");
  EXPECT_EQ(value.get_all<int>("n"), (std::vector{-1, 2}));
  EXPECT_EQ(wire.metadata.value.get<unsigned>(), 7U);
  EXPECT_EQ(wire.metadata.value.get_all<unsigned>().size(), 1U);
  EXPECT_THROW(std::ignore = value.get<int>("n"), db::WrongType);
  EXPECT_THROW(throw db::WrongType("path", "problem"), std::runtime_error);
  EXPECT_EQ(db::Uuid::parse("00000000-0000-0001-0000-000000000002"), (db::Uuid{1, 2}));
  EXPECT_EQ((db::Uuid{1, 2}.to_string()), "00000000-0000-0001-0000-000000000002");
}

TEST(Released010Db, Views) {
  const db::Graph graph = filled_graph();
  const db::View view = graph.read();
  EXPECT_EQ(view.counts(), (db::Counts{2, 1, 1}));
  EXPECT_EQ(view.counts_by_type().links.at("wire"), 1U);
  EXPECT_TRUE(view.nodes().size() == 2 && view.nodes("vm").size() == 1 && view.nodes("vm", "x").empty());
  int visits = 0;
  view.for_each_node([&](db::Node) { ++visits; });
  view.for_each_item([&](const db::Item&) { ++visits; });
  EXPECT_EQ(visits, 4);

  const db::Node node = view.find("vm", "one").value();
  EXPECT_TRUE(node.type() == "vm" && node.name() == "one" && node.id() == vm);
  EXPECT_EQ(view.find(node.uuid().value()), node);
  EXPECT_EQ(node.get<int>("id-perms/uuid/uuid-lslong"), 2);
  EXPECT_EQ(node.get_all<db::Value>("id-perms/uuid").size(), 1U);
  EXPECT_TRUE(node.property("id-perms") == ids && node.properties().at(0) == property.metadata);

  const db::Link link = view.links().at(0);
  EXPECT_TRUE(node.links().at(0) == link && node.links("wire").at(0) == link);
  EXPECT_TRUE(link.type() == "wire" && link.ends()[1] == node && std::is_eq(link.id() <=> wire_id));
  EXPECT_EQ(link.other(node), node.neighbors("wire").at(0));
  EXPECT_TRUE(link.value().text() == "7" && link.data().at(0) == wire.metadata);

  const std::vector<db::DependencyRule> rules{{"vm", db::itself, {"wire"}}};
  const db::Changes changes{db::NodeChange{ChangeKind::changed, vm}};
  EXPECT_TRUE(db::affected_by(view, changes, rules).links.contains(wire_id));
}

TEST(Released010Db, Stages) {
  db::Graph graph{[](std::string_view) {}};
  graph = filled_graph();
  db::Stage first{graph};
  db::Stage stage{std::move(first)};
  stage = db::Stage{graph};
  EXPECT_TRUE(stage.misses_the_same(db::Stage{graph}));
  const std::uint64_t fingerprint = stage.missing_fingerprint();
  stage.await_missing();
  stage.expect(std::array{&property, &wire});
  stage.update(property);
  EXPECT_TRUE(stage.awaited() == 1 && stage.size() == 1 && stage.missing_fingerprint() != fingerprint);
  stage.update(wire);
  stage.remove(wire);
  EXPECT_TRUE(stage.is_missing(wire) && !stage.has_links(net) && stage.usage().fullest_bag <= 1);
  EXPECT_TRUE(stage.missing_by_type().at("wire") == 1 &&
              stage.missing_items({}).at(0).metadata == wire.metadata);
  EXPECT_EQ(stage.pending(), (db::Difference{0, 0, 1}));
  EXPECT_EQ(stage.commit(60s), (db::Difference{0, 0, 1}));
}

TEST(Released010Db, Feeds) {
  const db::Graph graph = filled_graph();
  boost::asio::io_context context;
  const db::Executor executor = db::on(context.get_executor());
  std::atomic<std::size_t> heard = 0;
  const db::OnChanges count = [&](const db::Changes& changes) { heard += changes.size(); };
  db::Feed first;
  first = graph.subscribe({}, count);
  const std::array<db::Feed, 4> feeds{
      std::move(first), graph.subscribe_subgraph({net, {{"net", {"wire"}}}}, count),
      graph.subscribe({{"vm"}}, count, executor), graph.subscribe_subgraph({net}, count, executor)};
  graph.after_changes([&] { ++heard; });
  graph.wait_for_callbacks();
  EXPECT_EQ(heard, 7U);
  const auto work = boost::asio::make_work_guard(context);
  while (heard < 9) ASSERT_EQ(context.run_one_for(60s), 1U);
  EXPECT_EQ(heard, 9U);
}

TEST(Released010Db, LocalItems) {
  db::Graph graph = filled_graph();
  const db::Local local{graph};
  const db::LocalItem item{db::Uuid{1, 2}, db::NodeId{"router", "a"}, {"runs-on", "urn:x"}};
  local.add(item);
  EXPECT_EQ(graph.read().counts().links, 2U);
  local.remove(item);
  EXPECT_EQ(graph.read().counts().links, 1U);
}

}  // namespace
}  // namespace ifmap::release_0_1_0::graphs
