#include <future>

#include "db/internal/access.hpp"
#include "tests/support/items.hpp"
#include "tests/support/manual_executor.hpp"

namespace ifmap_v1::test {
namespace {

using namespace std::chrono_literals;

TEST(FeedHealth, ShowsACallThatIsStuckAndWhatWaitsBehindIt) {
  Observed<bool> is_called;
  std::promise<void> resume;
  db::Graph graph;
  const db::Feed stuck =
      graph.subscribe({}, {"stuck"}, [&, paused = resume.get_future().share()](const db::Delivery&) {
        is_called.set(true);
        paused.wait();
      });
  const db::Feed behind = graph.subscribe({}, {"behind"}, [](const db::Delivery&) {});
  resync(graph, {property("n:a", "p")});
  ASSERT_TRUE(is_called.becomes(std::identity{}));
  resync(graph, {property("n:a", "p"), property("n:b", "p"), property("n:c", "p")});

  std::map<std::string, db::FeedHealth> feeds = graph.health().feeds;
  EXPECT_EQ(feeds["stuck"].backlog, 3U);
  EXPECT_GT(feeds["stuck"].time_in_call, 0s);
  EXPECT_GT(feeds["stuck"].lag, feeds["stuck"].time_in_call);
  EXPECT_FALSE(stuck.ever_synced());
  EXPECT_EQ(feeds["behind"].backlog, 3U);
  EXPECT_GT(feeds["behind"].lag, 0s);
  EXPECT_EQ(feeds["behind"].time_in_call, 0s);

  resume.set_value();
  graph.wait_for_callbacks();
  for (const auto& [name, feed] : graph.health().feeds)
    EXPECT_TRUE(feed.synced && feed.backlog == 0 && feed.lag == 0s && feed.time_in_call == 0s) << name;
}

TEST(FeedHealth, SumsSubgraphsAndUnnamedFeedsAndKeepsTheErrorsOfThoseThatHaveGone) {
  db::Graph graph;
  resync(graph, {property("n:a", "p")});
  const auto fail = [](const db::Changes&) { throw std::runtime_error{"a\nb"}; };
  std::vector<db::Feed> feeds;
  for (int count = 0; count < 3; ++count) {
    feeds.push_back(graph.subscribe({}, fail));
    feeds.push_back(graph.subscribe_subgraph({{"n", "a"}}, fail));
  }
  graph.wait_for_callbacks();
  feeds.resize(4);

  const db::Health health = graph.health();
  ASSERT_EQ(health.feeds.size(), 1U);
  for (const db::FeedHealth& sum : {health.feeds.at(""), health.subgraphs}) {
    EXPECT_EQ(sum.count, 2U);
    EXPECT_EQ(sum.failing, 2U);
    EXPECT_EQ(sum.errors, 3U);
    EXPECT_EQ(sum.problem, R"(a\x0ab)");
  }
}

// An executor is called in the middle of a commit, and may wait for a lock of the application.
TEST(FeedHealth, CanBeAskedForWhileACommitWaitsForAnExecutor) {
  db::Graph graph;
  db::Feed feed;
  const auto ask_from_another_thread = [&](const std::function<void()>&) {
    std::future<bool> asked = std::async(
        std::launch::async, [&] { return graph.health().feeds.at("").backlog == 1 && !feed.ever_synced(); });
    ASSERT_EQ(asked.wait_for(patience), std::future_status::ready);
    EXPECT_TRUE(asked.get());
  };
  feed = graph.subscribe({}, [](const db::Changes&) {}, ask_from_another_thread);
  resync(graph, {property("n:a", "p")});
}

TEST(FeedHealth, AWaitEndsInACallbackAndWithTheGraph) {
  ManualExecutor executor;
  auto graph = std::make_unique<db::Graph>();
  const db::Feed feed = graph->subscribe({}, [](const db::Changes&) {}, executor.get());
  db::Access::after_changes(*graph,
                            [&] { EXPECT_FALSE(feed.wait_until_synced(std::chrono::milliseconds::max())); });
  graph->wait_for_callbacks();
  std::future<bool> waiting = std::async(
      std::launch::async, [&] { return feed.wait_until_synced(std::chrono::milliseconds::max()); });
  graph.reset();
  EXPECT_FALSE(waiting.get());
  EXPECT_FALSE(db::Feed{}.ever_synced());
}

}  // namespace
}  // namespace ifmap_v1::test
