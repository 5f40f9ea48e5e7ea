#include "ifmap/db/work_queue.hpp"

#include "tests/support/items.hpp"
#include "tests/support/manual_executor.hpp"

namespace ifmap_v1::test {
namespace {

using namespace std::chrono_literals;

class WorkQueue : public testing::Test {
 protected:
  void open(std::chrono::milliseconds delay, bool redeliver = true) {
    queue = std::make_unique<db::WorkQueue>(graph,
                                            db::FeedOptions{"work", executor.get(), redeliver, delay, delay});
  }

  /// The task writes `word`, and throws if that begins with "bad".
  void add(const std::string& key, const std::string& word) {
    queue->add(key, [this, word] {
      ran += word + " ";
      if (word.starts_with("bad")) throw std::runtime_error{word};
    });
  }

  [[nodiscard]] db::FeedHealth health() const { return graph.health().feeds.at("work"); }

  ManualExecutor executor;
  std::string ran;
  db::Graph graph;
  std::unique_ptr<db::WorkQueue> queue;
};

TEST_F(WorkQueue, RunsKeysInOrderAndOnlyTheNewestTaskOfEach) {
  open(1h);
  add("b", "old");
  add("a", "a");
  add("b", "new");
  EXPECT_EQ(health().backlog, 2U);
  EXPECT_FALSE(health().synced);
  executor.run_queued();
  EXPECT_EQ(ran, "new a ");
  EXPECT_EQ(health().backlog, 0U);
  EXPECT_EQ(health().lag, 0s);
  EXPECT_TRUE(health().synced);
}

TEST_F(WorkQueue, ABadKeyHoldsUpOnlyItselfAndItsRepairDoesNotWait) {
  open(1h);
  add("a", "bad-a");
  add("b", "bad-b");
  add("c", "c");
  executor.run_queued();
  EXPECT_EQ(ran, "bad-a bad-b c ");
  EXPECT_EQ(health().failing, 2U);
  EXPECT_EQ(health().problem, "work: a: bad-a");
  EXPECT_TRUE(health().synced);

  add("a", "repaired");
  executor.run_queued();
  EXPECT_EQ(ran, "bad-a bad-b c repaired ");
  EXPECT_EQ(health().failing, 1U);
  EXPECT_EQ(health().backlog, 1U);
  EXPECT_EQ(health().problem, "work: b: bad-b");
  EXPECT_EQ(health().errors, 2U);
}

TEST_F(WorkQueue, TriesAgainUntilATaskReturns) {
  Observed<int> tries;
  db::WorkQueue on_delivery_thread{graph, {.name = "work", .retry_delay = 1ms}};
  on_delivery_thread.add("a", [&] {
    tries.change([](int& count) { ++count; });
    if (tries.get() < 4) throw std::runtime_error{"not yet"};
  });
  ASSERT_TRUE(eventually([&] { return health().backlog == 0; }));
  EXPECT_EQ(tries.get(), 4);
  EXPECT_EQ(health().errors, 3U);
  EXPECT_EQ(health().failing, 0U);
}

TEST_F(WorkQueue, WithoutRedeliveryATaskThatThrowsIsDropped) {
  open(1ms, false);
  add("a", "bad");
  executor.run_queued();
  EXPECT_EQ(health().backlog, 0U);
  EXPECT_EQ(health().errors, 1U);
}

TEST_F(WorkQueue, AKeyThatIsAddedWhileItRunsRunsAgainWhateverTheOutcome) {
  open(1h);
  for (const bool throws : {false, true}) {
    queue->add("a", [&] {
      add("a", "again");
      if (throws) throw std::runtime_error{"no"};
    });
    add("b", "b");
    executor.run_queued();
    EXPECT_EQ(std::exchange(ran, {}), "b again ");
    EXPECT_EQ(health().backlog + health().failing, 0U);
  }
}

TEST_F(WorkQueue, ATaskMayDestroyItsQueueAndTheRestAreDropped) {
  open(1h);
  const auto captured = std::make_shared<int>();
  queue->add("a", [this] {
    queue.reset();
    throw std::runtime_error{"and throw"};
  });
  queue->add("b", [captured] { ADD_FAILURE(); });
  executor.run_queued();
  EXPECT_EQ(captured.use_count(), 1);
  EXPECT_TRUE(graph.health().feeds.empty());
}

TEST_F(WorkQueue, FeedsOnItsThreadGoOnWhileItIsBusy) {
  Observed<bool> has_heard;
  const db::Feed feed = graph.subscribe({}, [&](const db::Changes&) { has_heard.set(true); });
  std::function<void()> endless;
  db::WorkQueue busy{graph};
  endless = [&] { busy.add("again", endless); };
  busy.add("again", endless);
  resync(graph, {property("n:a", "p")});
  EXPECT_TRUE(has_heard.becomes(std::identity{}));
}

}  // namespace
}  // namespace ifmap_v1::test
