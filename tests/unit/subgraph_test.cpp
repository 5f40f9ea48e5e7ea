#include <future>
#include <set>

#include "tests/support/churn.hpp"

namespace ifmap_v1::test {
namespace {

/// The subgraph's items and its number of nodes, by a walk that shares nothing with the library's.
std::pair<Items, std::size_t> fresh_walk(const db::View& view, const db::Walk& walk) {
  std::set<db::NodeId> nodes;
  std::map<db::LinkId, std::vector<db::Metadata>> links;
  if (view.find(walk.start.type, walk.start.name)) nodes.insert(walk.start);
  for (std::size_t known = SIZE_MAX; std::exchange(known, nodes.size()) != nodes.size();) {
    for (const db::Link each : view.links()) {
      const db::LinkId id = each.id();
      const auto is_followed_from = [&](const db::NodeId& end) {
        return nodes.contains(end) && std::ranges::count(walk.follow.at(end.type), id.type) > 0;
      };
      if (std::ranges::none_of(id.ends, is_followed_from)) continue;
      links[id] = each.data();
      nodes.insert(id.ends.begin(), id.ends.end());
    }
  }
  Items items;
  for (const db::NodeId& id : nodes) {
    for (const db::Metadata& metadata : view.find(id.type, id.name).value().properties())
      items.push_back({id, {}, metadata});
  }
  for (const auto& [id, data] : links) {
    for (const db::Metadata& metadata : data) items.push_back({id.ends[0], id.ends[1], metadata});
  }
  return {sorted(items), nodes.size()};
}

class LiveSubgraphs : public testing::TestWithParam<unsigned> {};

TEST_P(LiveSubgraphs, EqualAFreshWalkUnderRandomChangesPausesAndResyncs) {
  const std::array<db::Walk, 3> walks{
      {{{"t0", "0"}, {{"t0", {"single0", "bag0"}}, {"t1", {"single1"}}}},
       {{"t1", "1"}, {{"t0", {}}, {"t1", {"single0", "single1", "bag1"}}}},
       {{"t0", "2"}, {{"t0", {"single0", "single1"}}, {"t1", {"single0", "single1"}}}}}};
  std::array<Follower, 3> followers;
  db::Graph graph;
  std::array<db::Feed, 3> feeds;
  Churn churn{graph, GetParam()};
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
    graph.after_changes([paused = resume.get_future().share()] { paused.wait(); });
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

INSTANTIATE_TEST_SUITE_P(Seeds, LiveSubgraphs, testing::Range(0U, 10U));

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
