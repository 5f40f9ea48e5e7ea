#include <atomic>
#include <future>
#include <latch>
#include <map>
#include <random>
#include <set>
#include <thread>

#include <gtest/gtest.h>

#include "tests/support/items.hpp"

namespace ifmap::test {
namespace {

using namespace std::chrono_literals;
using db::ChangeKind;
using db::Counts;
using db::Difference;

TEST(Graph, KeepsTwoTypesWithOneNameApart) {
  db::Graph graph;
  resync(graph, {property("network:red", "x", "1"), property("policy:red", "x", "2")});
  resync(graph, {property("policy:red", "x", "2")});
  const db::View view = graph.read();
  EXPECT_FALSE(view.find("network", "red"));
  EXPECT_EQ(view.find("policy", "red").value().property("x").value().text(), "2");
}

TEST(Graph, KeepsTwoNamespacesWithOneNameApart) {
  db::Item other = property("n:a", "x", "2");
  other.metadata.xml_namespace = "urn:other";
  db::Graph graph;
  EXPECT_EQ(resync(graph, {property("n:a", "x", "1"), other}).added, 2U);
}

TEST(Graph, ANodeExistsWhileItHasAPropertyOrALink) {
  db::Graph graph;
  resync(graph, {link("n:a", "n:b", "l"), property("n:a", "p")});
  EXPECT_EQ(graph.read().counts(), (Counts{2, 1, 1}));
  resync(graph, {property("n:a", "p")});
  EXPECT_EQ(graph.read().counts(), (Counts{1, 1, 0}));
  resync(graph, {});
  EXPECT_EQ(graph.read().counts(), Counts{});
}

TEST(Graph, FindsNeighborsByLinkTypeAndTakesSelfLinksOnce) {
  db::Graph graph;
  resync(graph, {link("n:a", "n:b", "red"), link("n:b", "n:a", "blue", "data"), link("n:a", "n:a", "self")});
  const db::View view = graph.read();
  const db::Node a = view.find("n", "a").value();
  EXPECT_EQ(a.links().size(), 3U);
  EXPECT_EQ(a.neighbors("red"), std::vector{view.find("n", "b").value()});
  EXPECT_EQ(a.neighbors("self"), std::vector{a});
  EXPECT_EQ(a.links("blue").at(0).data().at(0).value.text(), "data");
  EXPECT_TRUE(a.neighbors("green").empty());
}

TEST(Stage, HidesEverythingUntilTheCommit) {
  db::Graph graph;
  resync(graph, {property("n:a", "p", "1"), property("n:b", "p", "1")});
  db::Stage stage{graph};
  stage.update(property("n:a", "p", "2"));
  stage.update(property("n:c", "p", "1"));
  EXPECT_EQ(stage.pending(), (Difference{1, 1, 1}));
  EXPECT_EQ(stage.missing_by_type(), (std::map<std::string, std::size_t>{{"n", 1}}));
  EXPECT_EQ(contents(graph), (Items{property("n:a", "p", "1"), property("n:b", "p", "1")}));
  stage.commit();
  EXPECT_EQ(contents(graph), (Items{property("n:a", "p", "2"), property("n:c", "p", "1")}));
}

TEST(Stage, DeleteAndAddAgainInOneReplyIsNoChange) {
  db::Graph graph;
  db::Stage stage{graph};
  stage.update(property("n:a", "p", "1"));
  stage.commit();
  stage.remove(property("n:a", "p", "a superseded value"));
  stage.update(property("n:a", "p", "1"));
  EXPECT_EQ(stage.commit(), Difference{});
  EXPECT_EQ(contents(graph), Items{property("n:a", "p", "1")});
}

TEST(Stage, ALinkAddedAsAToBIsDeletedAsBToA) {
  db::Graph graph;
  db::Stage stage{graph};
  stage.update(link("n:a", "n:b", "l"));
  stage.commit();
  stage.remove(link("n:b", "n:a", "l"));
  EXPECT_EQ(stage.commit(), (Difference{.deleted = 1}));
  EXPECT_EQ(graph.read().counts(), Counts{});
}

TEST(Stage, ABagLosesOneEqualValueAtATimeAndHasNoOrder) {
  const db::Item a = in_bag(property("n:a", "tag", "a"));
  const db::Item b = in_bag(property("n:a", "tag", "b"));
  db::Graph graph;
  resync(graph, {a, b, a});
  db::Stage stage{graph};
  for (const db::Item& item : {b, a, a}) stage.update(item);
  EXPECT_EQ(stage.commit(), Difference{});
  stage.remove(a);
  stage.remove(in_bag(property("n:a", "tag", "unknown")));
  EXPECT_EQ(stage.commit(), (Difference{.changed = 1}));
  EXPECT_EQ(contents(graph), (Items{a, b}));
}

TEST(Stage, IsOutOfDateOnceAnotherHasCommitted) {
  db::Graph graph;
  db::Stage overtaken{graph};
  resync(graph, {property("n:a", "p")});
  EXPECT_THROW(overtaken.commit(), std::logic_error);
}

TEST(Stage, ACommitThatFindsAViewOpenChangesNothingAndCanBeRepeated) {
  db::Graph graph;
  db::Stage stage{graph};
  stage.update(property("n:a", "p"));
  {
    const db::View open = graph.read();
    EXPECT_FALSE(stage.commit(1ms));
    EXPECT_EQ(std::async([&] { return graph.read().counts(); }).get(), Counts{});
  }
  EXPECT_EQ(stage.commit(1ms), (Difference{.added = 1}));
}

TEST(View, BusyNestedReadersSeeWholeCommitsAndDoNotStarveTheWriter) {
  db::Graph graph;
  std::atomic<bool> done = false;
  std::atomic<int> torn = 0;
  std::latch reading{4};
  std::vector<std::jthread> readers(4);
  for (std::jthread& reader : readers) {
    reader = std::jthread{[&] {
      for (reading.count_down(); !done;) {
        const db::View outer = graph.read();
        const db::View inner = graph.read();
        const std::vector<db::Node> nodes = inner.nodes();
        if (!nodes.empty() && nodes.front().property("p") != nodes.back().property("p")) ++torn;
      }
    }};
  }
  reading.wait();
  for (int round = 0; round < 300; ++round) {
    resync(graph, {property("n:a", "p", std::to_string(round)), property("n:b", "p", std::to_string(round))});
  }
  done = true;
  readers.clear();
  EXPECT_EQ(torn, 0);
}

/// A consumer's own copy, built from changes alone. It checks that each change fits what it has.
class Follower {
 public:
  void apply(const db::Changes& changes) {
    for (const db::Change& change : changes) {
      if (const auto* node = std::get_if<db::NodeChange>(&change)) {
        apply(nodes_, *node);
        continue;
      }
      const auto& link = std::get<db::LinkChange>(change);
      EXPECT_TRUE(nodes_.contains(link.id.ends[0]) && nodes_.contains(link.id.ends[1]));
      apply(links_, link);
    }
  }

  [[nodiscard]] std::size_t nodes() const { return nodes_.size(); }
  [[nodiscard]] Items items() const {
    Items all;
    for (const auto& [id, properties] : nodes_) {
      for (const db::Metadata& metadata : properties) all.push_back({id, std::nullopt, metadata});
    }
    for (const auto& [id, data] : links_) {
      for (const db::Metadata& metadata : data) all.push_back({id.ends[0], id.ends[1], metadata});
    }
    return sorted(all);
  }

 private:
  static void apply(auto& held, const auto& change) {
    EXPECT_EQ(held.contains(change.id), change.kind != ChangeKind::added);
    EXPECT_TRUE(held[change.id] == change.before);
    EXPECT_TRUE(change.kind != ChangeKind::changed || change.before != change.after);
    held[change.id] = change.after;
    if (change.kind == ChangeKind::deleted) held.erase(change.id);
  }

  std::map<db::NodeId, std::vector<db::Metadata>> nodes_;
  std::map<db::LinkId, std::vector<db::Metadata>> links_;
};

db::Item random_item(std::mt19937& random) {
  const auto pick = [&](unsigned choices) { return std::to_string(random() % choices); };
  const auto node = [&] { return "t" + pick(2) + ":" + pick(6); };
  const bool is_bag = random() % 4 == 0;
  const std::string name = (is_bag ? "bag" : "single") + pick(2);
  const db::Item item =
      random() % 2 == 0 ? property(node(), name, pick(2)) : link(node(), node(), name, pick(2));
  return sorted({is_bag ? in_bag(item) : item}).front();
}

/// The rules of IF-MAP on a plain list.
void apply_to_list(Items& list, const db::Item& item, bool is_delete) {
  const bool is_single = item.metadata.cardinality == db::Cardinality::single;
  const auto same = std::ranges::find_if(list, [&](const db::Item& held) {
    return is_single
               ? held.node == item.node && held.peer == item.peer && held.metadata.name == item.metadata.name
               : held == item;
  });
  if (same != list.end() && (is_single || is_delete)) list.erase(same);
  if (!is_delete) list.push_back(item);
}

class RandomChanges : public testing::TestWithParam<unsigned> {};

TEST_P(RandomChanges, TheGraphEqualsAPlainListAndAPausedFeedAddsUpToIt) {
  std::mt19937 random{GetParam()};
  db::Graph graph;
  db::Stage stage{graph};
  Follower follower;
  db::Feed feed;
  Items expected;
  std::promise<void> resume;
  for (int round = 0; round < 200; ++round) {
    if (round == 5) feed = graph.subscribe({}, [&](const db::Changes& changes) { follower.apply(changes); });
    if (round % 20 == 10) graph.after_changes([paused = resume.get_future().share()] { paused.wait(); });
    if (round % 20 == 19) std::exchange(resume, {}).set_value();
    if (random() % 10 == 0) {
      stage = db::Stage{graph};
      std::erase_if(expected, [&](const db::Item&) { return random() % 3 == 0; });
      for (const db::Item& item : expected) stage.update(item);
    }
    for (auto left = random() % 12; left > 0; --left) {
      const bool is_delete = random() % 2 == 0;
      const bool is_known = !expected.empty() && random() % 2 == 0;
      const db::Item item = is_known ? expected[random() % expected.size()] : random_item(random);
      is_delete ? stage.remove(item) : stage.update(item);
      apply_to_list(expected, item, is_delete);
    }
    const std::size_t promised = stage.size();
    stage.commit();
    EXPECT_EQ(graph.read().counts().items(), promised);
    EXPECT_EQ(contents(graph), sorted(expected));
  }
  graph.wait_for_callbacks();
  EXPECT_EQ(follower.items(), sorted(expected));
  EXPECT_EQ(follower.nodes(), graph.read().counts().nodes);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomChanges, testing::Range(0U, 10U));

TEST(Feed, AnEqualSnapshotReportsNothing) {
  const Items items{link("n:a", "n:b", "l"), property("n:a", "p", "1")};
  db::Graph graph;
  resync(graph, items);
  int calls = 0;
  const db::Feed feed = graph.subscribe({}, [&](const db::Changes&) { ++calls; });
  graph.wait_for_callbacks();
  resync(graph, items);
  graph.wait_for_callbacks();
  EXPECT_EQ(calls, 1);
}

TEST(Feed, EachGetsOnlyItsTypes) {
  db::Graph graph;
  db::Changes nodes;
  db::Changes links;
  const db::Feed first = graph.subscribe({.types = {"router"}}, [&](const db::Changes& got) { nodes = got; });
  const db::Feed second =
      graph.subscribe({.link_types = {"peering"}}, [&](const db::Changes& got) { links = got; });
  resync(graph, {link("router:a", "vm:b", "hosts"), link("vm:b", "vm:c", "peering")});
  graph.wait_for_callbacks();
  EXPECT_TRUE(nodes == (db::Changes{db::NodeChange{.id = {"router", "a"}}}));
  ASSERT_EQ(links.size(), 1U);
  EXPECT_EQ(std::get<db::LinkChange>(links[0]).id.type, "peering");
}

TEST(Feed, ACallbackMayReadThrowAndDropItsOwnFeed) {
  std::string reported;
  db::Graph graph{[&](std::string_view what) { reported = what; }};
  std::vector<std::size_t> sizes;
  db::Feed feed;
  feed = graph.subscribe({}, [&](const db::Changes&) {
    sizes.push_back(graph.read().counts().nodes);
    if (sizes.size() == 1) throw std::runtime_error{"oops"};
    feed = {};
  });
  Items items;
  for (const char* node : {"n:a", "n:b", "n:c"}) {
    items.push_back(property(node, "p"));
    resync(graph, items);
    graph.wait_for_callbacks();
  }
  EXPECT_EQ(sizes, (std::vector<std::size_t>{1, 2}));
  EXPECT_EQ(reported, "oops");
}

}  // namespace
}  // namespace ifmap::test
