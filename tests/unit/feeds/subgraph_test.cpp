#include <future>

#include "db/internal/access.hpp"
#include "tests/support/churn.hpp"
#include "tests/support/fresh_walk.hpp"

namespace ifmap_v1::test {
namespace {

class LiveSubgraphs : public testing::TestWithParam<std::tuple<unsigned, bool>> {};

TEST_P(LiveSubgraphs, EqualAFreshWalkUnderRandomChangesPausesAndResyncs) {
  const auto [seed, all_links] = GetParam();
  std::array<db::Walk, 3> walks{
      {{{"t0", "0"}, {{"t0", {"single0", "bag0"}}, {"t1", {"single1"}}}},
       {{"t1", "1"}, {{"t0", {}}, {"t1", {"single0", "single1", "bag1"}}}},
       {{"t0", "2"}, {{"t0", {"single0", "single1"}}, {"t1", {"single0", "single1"}}}}}};
  for (db::Walk& walk : walks) walk.all_links = all_links;
  std::array<Follower, 3> followers;
  db::Graph graph;
  std::array<db::Feed, 3> feeds;
  Churn churn{graph, seed};
  std::size_t largest = 0;
  for (std::size_t round = 0; round < 60; ++round) {
    // Each subscription is replaced now and then, so some start on an empty graph and some on a full one.
    if (const std::size_t index = round % 20; index < walks.size()) {
      feeds.at(index) = {};
      followers.at(index) = {};
      feeds.at(index) =
          graph.subscribe_subgraph(walks.at(index), std::bind_front(&Follower::apply, &followers.at(index)));
    }
    std::promise<void> resume;
    db::Access::after_changes(graph, [paused = resume.get_future().share()] { paused.wait(); });
    for (std::size_t steps = 1 + (round % 4); steps > 0; --steps) churn.step();
    resume.set_value();
    graph.wait_for_callbacks();

    for (std::size_t index = 0; index <= std::min(round, walks.size() - 1); ++index) {
      const auto [items, nodes] = fresh_walk(graph.read(), walks.at(index));
      ASSERT_EQ(followers.at(index).items(), items) << "round " << round;
      ASSERT_EQ(followers.at(index).nodes(), nodes) << "round " << round;
      largest = std::max(largest, nodes);
    }
  }
  EXPECT_GT(largest, 5U);
}

INSTANTIATE_TEST_SUITE_P(Seeds, LiveSubgraphs, testing::Combine(testing::Range(0U, 10U), testing::Bool()));

// The links of a large node are not read through, but looked up for each member.
TEST(Subgraph, HoldsAllLinksToLargeNodesThatEnterAndLeave) {
  const db::Walk walk{{"router", "a"}, {{"router", {"hosts"}}, {"port", {"uses"}}}, true};
  Items items;
  for (int number = 0; number < 300; ++number) {
    for (const char* type : {"before", "uses", "watches"}) {
      for (const char* group : {"group:a", "group:b"}) {
        if (number % 3 != 0 || std::string_view{type} == "uses")
          items.push_back(link(group, "port:" + std::to_string(number), type));
      }
    }
  }
  items.push_back(link("group:a", "group:b", "peer"));
  items.push_back(link("group:a", "group:a", "itself"));
  items.push_back(link("router:a", "group:b", "also"));
  Follower follower;
  db::Graph graph;
  const db::Feed feed = graph.subscribe_subgraph(walk, std::bind_front(&Follower::apply, &follower));
  for (const std::vector<int>& ports : {std::vector{0, 151, 299}, {}, {150}, {150, 2}, {7}, {}}) {
    Items now = items;
    for (const int port : ports) now.push_back(link("router:a", "port:" + std::to_string(port), "hosts"));
    resync(graph, now);
    graph.wait_for_callbacks();
    EXPECT_EQ(follower.items(), fresh_walk(graph.read(), walk).first);
    EXPECT_EQ(std::ranges::count(follower.items(), link("group:a", "group:b", "peer")),
              ports.empty() ? 0 : 1);
  }
}

TEST(Subgraph, IsToldOnlyOfWhatItFollows) {
  Items items{link("router:a", "vm:1", "hosts"), link("router:b", "vm:2", "hosts")};
  db::Graph graph;
  resync(graph, items);
  int calls = 0;
  const db::Feed feed = graph.subscribe_subgraph({{"router", "a"}, {{"router", {"hosts"}}}},
                                                 [&](const db::Changes&) { ++calls; });
  for (const db::Item& added : {property("vm:2", "p"), link("vm:1", "vm:2", "hosts"),
                                link("router:a", "vm:2", "other"), property("vm:1", "p")}) {
    graph.wait_for_callbacks();
    EXPECT_EQ(calls, 1);
    items.push_back(added);
    resync(graph, items);
  }
  graph.wait_for_callbacks();
  EXPECT_EQ(calls, 2);
}

}  // namespace
}  // namespace ifmap_v1::test
