#include <atomic>
#include <future>
#include <latch>
#include <map>
#include <random>
#include <thread>

#include <gtest/gtest.h>
#include <malloc.h>

#include "db/internal/access.hpp"
#include "db/internal/sync_stage.hpp"
#include "ifmap/db/local.hpp"
#include "ifmap/mock/generator.hpp"
#include "tests/support/follower.hpp"
#include "tests/support/observed.hpp"

namespace ifmap_v1::test {
namespace {

using namespace std::chrono_literals;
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

TEST(SyncStage, HidesEverythingUntilTheCommit) {
  db::Graph graph;
  resync(graph, {property("n:a", "p", "1"), property("n:b", "p", "1")});
  db::SyncStage stage{graph};
  stage.update(property("n:a", "p", "2"));
  stage.update(property("n:c", "p", "1"));
  EXPECT_EQ(stage.pending(), (Difference{1, 1, 1}));
  EXPECT_EQ(stage.missing_by_type(), (std::map<std::string, std::size_t>{{"n", 1}}));
  EXPECT_EQ(contents(graph), (Items{property("n:a", "p", "1"), property("n:b", "p", "1")}));
  stage.commit();
  EXPECT_EQ(contents(graph), (Items{property("n:a", "p", "2"), property("n:c", "p", "1")}));
}

TEST(SyncStage, DeleteAndAddAgainInOneReplyIsNoChange) {
  db::Graph graph;
  db::SyncStage stage{graph};
  stage.update(property("n:a", "p", "1"));
  stage.commit();
  stage.remove(property("n:a", "p", "a superseded value"));
  stage.update(property("n:a", "p", "1"));
  EXPECT_EQ(stage.commit(), Difference{});
  EXPECT_EQ(contents(graph), Items{property("n:a", "p", "1")});
}

TEST(SyncStage, ALinkAddedAsAToBIsDeletedAsBToA) {
  db::Graph graph;
  db::SyncStage stage{graph};
  stage.update(link("n:a", "n:b", "l"));
  stage.commit();
  stage.remove(link("n:b", "n:a", "l"));
  EXPECT_EQ(stage.commit(), (Difference{.deleted = 1}));
  EXPECT_EQ(graph.read().counts(), Counts{});
}

TEST(SyncStage, ABagLosesOneEqualValueAtATimeAndHasNoOrder) {
  const db::Item a = in_bag(property("n:a", "tag", "a"));
  const db::Item b = in_bag(property("n:a", "tag", "b"));
  db::Graph graph;
  resync(graph, {a, b, a});
  db::SyncStage stage{graph};
  for (const db::Item& item : {b, a, a}) stage.update(item);
  EXPECT_EQ(stage.commit(), Difference{});
  stage.remove(a);
  stage.remove(in_bag(property("n:a", "tag", "unknown")));
  EXPECT_EQ(stage.commit(), (Difference{.changed = 1}));
  EXPECT_EQ(contents(graph), (Items{a, b}));
}

TEST(SyncStage, IsOutOfDateOnceAnotherHasCommitted) {
  db::Graph graph;
  db::SyncStage overtaken{graph};
  resync(graph, {property("n:a", "p")});
  EXPECT_THROW(overtaken.commit(), std::logic_error);
}

TEST(View, BusyNestedReadersSeeWholeCommitsAndDoNotStarveTheWriter) {
  db::Graph graph;
  std::atomic<bool> done = false;
  std::atomic<int> torn = 0;
  std::latch reading{8};
  std::vector<std::jthread> readers(8);
  for (std::jthread& reader : readers) {
    reader = std::jthread{[&] {
      for (reading.count_down(); !done;) {
        const db::View outer = graph.read();
        const db::View inner = graph.read();
        const std::vector<db::Node> nodes = inner.nodes("n");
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
  db::SyncStage stage{graph};
  Follower follower;
  db::Feed feed;
  Items expected;
  std::promise<void> resume;
  for (int round = 0; round < 200; ++round) {
    if (round == 5) feed = graph.subscribe({}, [&](const db::Changes& changes) { follower.apply(changes); });
    if (round % 20 == 10)
      db::Access::after_changes(graph, [paused = resume.get_future().share()] { paused.wait(); });
    if (round % 20 == 19) std::exchange(resume, {}).set_value();
    if (random() % 10 == 0) {
      stage = db::SyncStage{graph};
      std::erase_if(expected, [&](const db::Item&) { return random() % 3 == 0; });
      for (const db::Item& item : expected) stage.update(item);
    }
    for (auto left = random() % 12; left > 0; --left) {
      const bool is_delete = random() % 2 == 0;
      const bool is_known = !expected.empty() && random() % 2 == 0;
      const db::Item item = is_known ? expected[random() % expected.size()] : random_item(random);
      if (is_delete) {
        stage.remove(item);
      } else {
        stage.update(item);
      }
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

TEST(Feed, TellsAnEditFromANodeThatWentAndCameBack) {
  db::Graph graph;
  resync(graph, {property("n:back", "p", "1"), property("n:edited", "p", "1"), property("n:edited", "q")});
  db::Changes last;
  const db::Feed feed = graph.subscribe({}, [&](const db::Changes& changes) { last = changes; });
  graph.wait_for_callbacks();
  std::promise<void> resume;
  db::Access::after_changes(graph, [paused = resume.get_future().share()] { paused.wait(); });
  resync(graph, {property("n:edited", "p", "2"), property("n:edited", "q"), property("n:fleeting", "p")});
  resync(graph, {property("n:back", "p", "1"), property("n:edited", "p", "3"), property("n:edited", "q")});
  resume.set_value();
  graph.wait_for_callbacks();
  ASSERT_EQ(last.size(), 2U);
  const auto& back = std::get<db::NodeChange>(last[0]);
  const auto& edited = std::get<db::NodeChange>(last[1]);
  EXPECT_TRUE(back.kind == db::ChangeKind::changed && back.replaced);
  EXPECT_TRUE(edited.kind == db::ChangeKind::changed && !edited.replaced);
  EXPECT_EQ(edited.changed_properties(), std::set<std::string>{"p"});
}

TEST(Feed, ACallbackMaySubscribeAndChangeLocalItems) {
  db::Graph graph;
  resync(graph, {property("n:a", "p")});
  Follower follower;
  db::Feed inner;
  const db::Feed outer = graph.subscribe({.types = {"n"}}, [&](const db::Changes&) {
    inner = graph.subscribe({}, [&](const db::Changes& changes) { follower.apply(changes); });
    db::Local{graph}.add({parse_node("m:b"), {}, contrail_metadata("p")});
  });
  graph.wait_for_callbacks();
  graph.wait_for_callbacks();  // Those that the first callback has caused.
  EXPECT_EQ(follower.nodes(), 2U);
}

TEST(Graph, AResyncReplacesAShrunkenListWholeAndRemovesAnAbsentProperty) {
  const auto list = [](const std::string& entries) {
    return db::Item{{"n", "a"}, {}, parse_metadata("<contrail:list>" + entries + "</contrail:list>")};
  };
  db::Graph graph;
  resync(graph, {list("<e>1</e><e>2</e>"), property("n:a", "optional")});
  EXPECT_EQ(resync(graph, {list("<e>2</e>")}), (Difference{.changed = 1, .deleted = 1}));
  EXPECT_EQ(contents(graph), Items{list("<e>2</e>")});
}

TEST(Graph, DoesNotGrowWithResyncsAndGivesBackWhatIsDeleted) {
  const auto heap = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const Items items = mock::generate(5000);
  const std::array<Items, 2> turns{items, mock::generate(5000, 2)};
  const Items few{items.begin(), items.begin() + 50};
  const std::size_t empty = heap();
  db::Graph graph;
  for (const Items& turn : turns) resync(graph, turn);
  if (heap() == empty) GTEST_SKIP() << "a sanitizer has replaced the allocator";
  const std::size_t full = heap() - empty;
  for (std::size_t round = 0; round < 20; ++round) resync(graph, turns.at(round % 2));
  EXPECT_LT(heap() - empty, full * 11 / 10);
  resync(graph, few);
  EXPECT_LT(heap() - empty, full * 2 / 3);  // The records' slots stay, for reuse.
}

TEST(Feed, AChangeHasTypedValuesAndItsLinkCanBeLookedUp) {
  db::Graph graph;
  resync(graph, {id_perms("n:a", {1, 2}), in_bag(property("n:a", "port", "80")),
                 in_bag(property("n:a", "port", "443")), link("n:a", "n:b", "wire", "10"),
                 link("n:a", "n:b", "other", "20")});
  db::Changes heard;
  const db::Feed feed =
      graph.subscribe({{"n"}, {"wire"}}, [&](const db::Changes& changes) { heard = changes; });
  ASSERT_TRUE(feed.wait_until_synced(patience));
  const auto& node = std::get<db::NodeChange>(heard.at(0));
  EXPECT_EQ(node.fields_after().get<int>("id-perms/uuid/uuid-lslong"), 2);
  EXPECT_EQ(node.fields_before().get<int>("id-perms/uuid/uuid-lslong"), std::nullopt);
  EXPECT_EQ(node.fields_after().get_all<int>("port"), (std::vector{443, 80}));

  db::LinkId id = std::get<db::LinkChange>(heard.at(2)).id;
  const db::Fields data = std::get<db::LinkChange>(heard.at(2)).fields_after();
  EXPECT_EQ(data.get<int>(), 10);
  try {
    std::ignore = data.get<bool>();
    ADD_FAILURE();
  } catch (const db::WrongType& error) {
    EXPECT_STREQ(error.what(), "the value: '10' is not a boolean, in wire between n:a and n:b");
  }
  const db::View view = graph.read();
  EXPECT_EQ(view.find_link(id).value().value().text(), "10");
  std::swap(id.ends[0], id.ends[1]);
  EXPECT_EQ(view.find_link(id).value().value().text(), "10");
  id.xml_namespace = "urn:another";
  EXPECT_EQ(view.find_link(id), std::nullopt);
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

// The caller may hold a lock that an executor takes, and executors are called in the middle of a commit.
TEST(Feed, ATaskQueuedDuringACommitComesAfterItsChangesAndItsCallerDoesNotWait) {
  db::Graph graph;
  std::vector<std::string> heard;
  std::future<void> caller;
  const auto queue_task_from_another_thread = [&](const std::function<void()>&) {
    caller = std::async(std::launch::async,
                        [&] { db::Access::after_changes(graph, [&] { heard.emplace_back("task"); }); });
    EXPECT_EQ(caller.wait_for(patience), std::future_status::ready);
  };
  const db::Feed first = graph.subscribe({}, [](const db::Changes&) {}, queue_task_from_another_thread);
  const db::Feed second = graph.subscribe({}, [&](const db::Changes&) { heard.emplace_back("changes"); });
  resync(graph, {property("n:a", "p")});
  caller.get();
  graph.wait_for_callbacks();
  EXPECT_EQ(heard, (std::vector<std::string>{"changes", "task"}));
}

}  // namespace
}  // namespace ifmap_v1::test
