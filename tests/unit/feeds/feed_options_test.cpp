#include <future>
#include <ranges>
#include <set>

#include "db/internal/access.hpp"
#include "ifmap/mock/generator.hpp"
#include "ifmap/selector.hpp"
#include "tests/support/churn.hpp"

namespace ifmap_v1::test {
namespace {

TEST(Feed, ALargeDifferenceComesInCallsOfTheSizeThatWasAskedFor) {
  db::Graph graph;
  resync(graph, mock::generate(500));
  Follower follower;
  std::size_t largest = 0;
  const db::Feed feed = graph.subscribe({.most_per_call = 7}, [&](const db::Changes& changes) {
    largest = std::max(largest, changes.size());
    follower.apply(changes);
  });
  for (const Items& items : {mock::generate(700, 2), mock::generate(100), Items{}}) {
    resync(graph, items);
    graph.wait_for_callbacks();
    EXPECT_EQ(follower.items(), sorted(items));
  }
  EXPECT_EQ(largest, 7U);
}

TEST(Feed, AnEditBringsOnlyTheValuesThatDifferIfAsked) {
  const auto values_of = [](const Items& items) {
    std::vector<db::Metadata> values;
    for (const db::Item& item : items) values.push_back(item.metadata);
    return values;
  };
  const db::Item same = property("n:a", "same");
  const Items before{property("n:a", "edited", "1"), property("n:a", "gone")};
  const Items after{property("n:a", "edited", "2"), property("n:a", "new")};
  db::Graph graph;
  resync(graph, {before[0], before[1], same});
  db::NodeChange last;
  const db::Feed feed = graph.subscribe({.only_changed_properties = true}, [&](const db::Changes& changes) {
    last = std::get<db::NodeChange>(changes.at(0));
  });
  graph.wait_for_callbacks();
  EXPECT_EQ(last.after.size(), 3U);

  resync(graph, {after[0], after[1], same});
  graph.wait_for_callbacks();
  EXPECT_TRUE(last ==
              (db::NodeChange{db::ChangeKind::changed, same.node, values_of(before), values_of(after)}));

  resync(graph, {});
  graph.wait_for_callbacks();
  EXPECT_EQ(last.before.size(), 3U);
}

TEST(Feed, ChangedPropertiesAloneAddUpToTheGraphAlsoWhenCommitsAreMerged) {
  std::map<db::NodeId, std::multiset<db::Metadata>> held;
  const auto apply = [&](const db::Changes& changes) {
    for (const db::Change& change : changes) {
      const auto& node = std::get<db::NodeChange>(change);
      std::multiset<db::Metadata>& values = held[node.id];
      for (const db::Metadata& value : node.before) ASSERT_FALSE(values.extract(value).empty());
      values.insert(node.after.begin(), node.after.end());
    }
  };
  db::Graph graph;
  const db::Feed feed = graph.subscribe({.types = {"t0", "t1"}, .only_changed_properties = true}, apply);
  std::optional<Churn> churn;
  for (int round = 0; round < 40; ++round) {
    std::promise<void> resume;
    db::Access::after_changes(graph, [paused = resume.get_future().share()] { paused.wait(); });
    if (!churn) {
      resync(graph, {property("t0:0", "p", "from the first commit, and deleted before the first call")});
      churn.emplace(graph, 1);
    }
    for (int step = 0; step < 4; ++step) churn->step();
    resume.set_value();
    graph.wait_for_callbacks();
    const db::View view = graph.read();
    for (const db::Node node : view.nodes())
      ASSERT_TRUE(std::ranges::equal(held[node.id()], node.properties()));
  }
}

/// The nodes within the selector's depth of those that have its name, and all the items among them.
std::pair<Items, std::size_t> fresh_neighbourhood(const db::View& view, const Selector& selector) {
  std::map<db::NodeId, db::Node> nodes;
  for (const db::Node node : view.nodes()) {
    if (node.name() == selector.around || to_string(node.id()) == selector.around)
      nodes.emplace(node.id(), node);
  }
  for (std::size_t step = 0; step < selector.depth; ++step) {
    for (const auto& [id, node] : std::map{nodes}) {
      for (const db::Link each : node.links()) nodes.emplace(each.other(node).id(), each.other(node));
    }
  }
  std::vector<db::Link> links = view.links();
  std::erase_if(links, [&](db::Link each) {
    return !nodes.contains(each.id().ends[0]) || !nodes.contains(each.id().ends[1]);
  });
  return {items_of(std::views::values(nodes), links), nodes.size()};
}

class FeedsAround : public testing::TestWithParam<unsigned> {};

TEST_P(FeedsAround, EqualAFreshSearchUnderRandomChangesAndPauses) {
  const std::array<Selector, 4> selectors{{{.around = "t0:0", .depth = 0},
                                           {.around = "t0:0", .depth = 1},
                                           {.around = "t1:1", .depth = 2},
                                           {.around = "2", .depth = 1}}};
  std::array<Follower, 4> followers;
  db::Graph graph;
  std::array<db::Feed, 4> feeds;
  Churn churn{graph, GetParam()};
  std::set<std::size_t> sizes;
  for (std::size_t round = 0; round < 80; ++round) {
    if (const std::size_t index = round % 30; index < selectors.size()) {
      feeds.at(index) = {};
      followers.at(index) = {};
      feeds.at(index) =
          subscribe(graph, selectors.at(index), std::bind_front(&Follower::apply, &followers.at(index)), 5);
    }
    std::promise<void> resume;
    db::Access::after_changes(graph, [paused = resume.get_future().share()] { paused.wait(); });
    for (std::size_t steps = 1 + (round % 3); steps > 0; --steps) churn.step();
    resume.set_value();
    graph.wait_for_callbacks();

    for (std::size_t index = 0; index <= std::min(round, selectors.size() - 1); ++index) {
      const auto [items, nodes] = fresh_neighbourhood(graph.read(), selectors.at(index));
      ASSERT_EQ(followers.at(index).items(), items) << "round " << round << ", selector " << index;
      ASSERT_EQ(followers.at(index).nodes(), nodes) << "round " << round << ", selector " << index;
      sizes.insert(nodes);
    }
  }
  EXPECT_GT(sizes.size(), 5U);
}

INSTANTIATE_TEST_SUITE_P(Seeds, FeedsAround, testing::Range(0U, 10U));

}  // namespace
}  // namespace ifmap_v1::test
