// Most of these let memory run out at the first allocation, then at the second, and so on until there is
// enough.

#include <mutex>

#include "ifmap/db/local.hpp"
#include "ifmap/selector.hpp"
#include "tests/memory/failing_new.hpp"
#include "tests/support/follower.hpp"
#include "tests/support/manual_executor.hpp"
#include "tests/support/relayed.hpp"

namespace ifmap_v1::test {
namespace {

/// With a hub that has more links than fit into one block of a tree.
Items star(unsigned first, unsigned last, std::string_view text) {
  Items items{in_bag(property("hub:a", "bag", "always")), in_bag(property("hub:a", "bag", text)),
              id_perms("leaf:" + std::to_string(first), {1, 1}), property("hub:a", "p", text)};
  for (unsigned number = first; number < last; ++number)
    items.push_back(link("hub:a", "leaf:" + std::to_string(number), "spoke"));
  return sorted(items);
}

/// A graph with a feed of each kind, all of which select the whole star.
class Followed {
 public:
  explicit Followed(const Items& items) {
    resync(graph, items);
    const auto to = [this](std::size_t index) {
      return std::bind_front(&Follower::apply, &followers_.at(index));
    };
    feeds_ = {graph.subscribe({}, to(0)),
              graph.subscribe_subgraph({{"hub", "a"}, {{"hub", {"spoke", "local"}}}}, to(1)),
              subscribe(graph, {.around = "hub:a"}, to(2))};
  }

  void expect_all_to_hold(const Items& items) const {
    graph.wait_for_callbacks();
    for (const Follower& follower : followers_) EXPECT_EQ(follower.items(), sorted(items));
    EXPECT_EQ(graph.read().counts().items(), items.empty() ? 0 : items.size() - 1);  // The bag counts once.
  }

  db::Graph graph;

 private:
  std::array<Follower, 3> followers_;
  std::array<db::Feed, 3> feeds_;
};

void fail_each_allocation_of_a_commit(const Items& before, const Items& after) {
  for (std::size_t allowed = 0; !testing::Test::HasFailure(); ++allowed) {
    SCOPED_TRACE(allowed);
    Followed followed{before};
    db::Stage stage{followed.graph};
    for (const db::Item& item : after) stage.update(item);
    if (succeeds_with_allocations(allowed, [&] { stage.commit(); })) {
      EXPECT_GT(allowed, 10U);
      return followed.expect_all_to_hold(after);
    }
    EXPECT_EQ(contents(followed.graph), before);
    followed.expect_all_to_hold(before);
    stage.commit();
    EXPECT_EQ(contents(followed.graph), after);
    followed.expect_all_to_hold(after);
  }
}

TEST(OutOfMemory, AFirstCommitLeavesNothingBehindAndCanBeRepeated) {
  fail_each_allocation_of_a_commit({}, star(0, 70, "1"));
}

TEST(OutOfMemory, ACommitThatAddsLeavesTheGraphAndItsFeedsAsTheyWere) {
  fail_each_allocation_of_a_commit(star(0, 55, "1"), star(3, 70, "2"));
}

TEST(OutOfMemory, ACommitThatDeletesLeavesTheGraphAndItsFeedsAsTheyWere) {
  fail_each_allocation_of_a_commit(star(0, 70, "1"), star(60, 72, "2"));
}

TEST(OutOfMemory, AStageThatHasLostAnItemIsNeverCommitted) {
  const Items before = star(0, 3, "1");
  const Items after = star(1, 5, "2");
  for (std::size_t allowed = 0;; ++allowed) {
    db::Graph graph;
    resync(graph, before);
    db::Stage stage{graph};
    stage.update(property("hub:a", "p"));
    const auto fill = [&] {
      for (const db::Item& item : after) stage.update(item);
    };
    if (succeeds_with_allocations(allowed, fill)) {
      EXPECT_GT(allowed, 10U);
      break;
    }
    ASSERT_THROW(stage.commit(), std::logic_error) << allowed;
    ASSERT_EQ(contents(graph), before);
  }
}

TEST(OutOfMemory, ALocalChangeThatThrowsIsForgotten) {
  const db::LocalItem local{db::NodeId{"hub", "a"}, db::Uuid{1, 1}, contrail_metadata("local")};
  for (std::size_t allowed = 0; !HasFailure(); ++allowed) {
    SCOPED_TRACE(allowed);
    Followed followed{star(0, 3, "1")};
    const bool is_added = succeeds_with_allocations(allowed, [&] { db::Local{followed.graph}.add(local); });
    // The UUID moves to another node, and a link that was taken would follow it.
    Items expected = star(1, 3, "1");
    resync(followed.graph, expected);
    if (is_added) expected.push_back(link("hub:a", "leaf:1", "local"));
    followed.expect_all_to_hold(expected);
    if (is_added) break;
  }
}

TEST(OutOfMemory, AFeedThatHasNoneForItsChangesGetsThemWithTheNext) {
  for (std::size_t allowed = 0; !HasFailure(); ++allowed) {
    SCOPED_TRACE(allowed);
    std::mutex mutex;
    std::vector<std::function<void()>> tasks;
    const auto take_tasks = [&] {
      const std::lock_guard lock{mutex};
      return std::exchange(tasks, {});
    };
    Follower follower;
    db::Graph graph;
    const db::Feed feed = graph.subscribe(
        {.most_per_call = 2},
        [&](const db::Changes& changes) {
          succeeds_with_allocations(SIZE_MAX, [&] { follower.apply(changes); });
        },
        [&](std::function<void()> task) {
          const std::lock_guard lock{mutex};
          tasks.push_back(std::move(task));
        });
    for (const auto& task : take_tasks()) task();
    resync(graph, star(0, 3, "1"));
    EXPECT_TRUE(succeeds_with_allocations(allowed, take_tasks().at(0)));
    const bool had_enough = follower.items() == star(0, 3, "1");

    resync(graph, star(1, 4, "2"));
    for (const auto& task : take_tasks()) task();
    EXPECT_EQ(follower.items(), star(1, 4, "2"));
    if (had_enough) break;
  }
}

TEST(OutOfMemory, AFeedThatIsRepeatingLosesNothing) {
  for (std::size_t allowed = 0; !HasFailure(); ++allowed) {
    SCOPED_TRACE(allowed);
    ManualExecutor executor;
    bool throws = true;
    Follower follower;
    db::Graph graph;
    resync(graph, star(0, 3, "1"));
    const db::Feed feed = graph.subscribe(
        {.most_per_call = 2}, {"feed", executor.get(), true, 1ms, 1ms}, [&](const db::Delivery& call) {
          if (std::exchange(throws, false)) throw std::runtime_error{"no"};
          succeeds_with_allocations(SIZE_MAX, [&] { follower.apply(call.changes); });
        });
    ASSERT_TRUE(executor.run_until([&] { return !throws; }));
    const std::function<void()> retry = executor.take_next();
    resync(graph, star(0, 5, "2"));
    EXPECT_TRUE(succeeds_with_allocations(allowed, retry));
    const bool had_enough = feed.ever_synced();

    resync(graph, star(0, 6, "3"));
    ASSERT_TRUE(executor.run_until([&] { return graph.health().feeds.at("feed").lag == 0s; }));
    EXPECT_EQ(follower.items(), star(0, 6, "3"));
    if (had_enough) break;
  }
}

TEST(OutOfMemory, AReleaseWhoseCommitFailsCostsOnlyTheSession) {
  const Items items = mock::generate(500);
  mock::Server server;
  fill(server, items);
  ClientOptions options = options_for({&server});
  options.probe_interval = 1h;
  WatchedClient client{options};
  // An executor is called by the thread that commits.
  Observed<std::thread::id> committer;
  ManualExecutor executor;
  const db::Feed feed = client->graph().subscribe(
      {.types = {"late"}}, [](const db::Changes&) {},
      [&](std::function<void()> task) {
        committer.set(std::this_thread::get_id());
        executor.get()(std::move(task));
      });
  ASSERT_TRUE(executor.run_until([&] { return feed.ever_synced(); }));
  ASSERT_TRUE(client.reaches(State::synced, server));
  committer.set({});
  server.publish(Items{link("config-root:root", "late:a", "l")});
  ASSERT_TRUE(committer.becomes(
      [](std::thread::id id) { return id != std::thread::id{} && id != std::this_thread::get_id(); }));
  const Items before = client.items();
  server.remove(std::span{items}.subspan(100));
  ASSERT_TRUE(client.reaches(State::held, server));

  fail_one_large_allocation(committer.get());
  EXPECT_THROW(std::ignore = client->release(server.url(), 400), std::bad_alloc);
  ASSERT_TRUE(client.logs("out of memory"));
  ASSERT_TRUE(client.reaches(State::held, server));
  EXPECT_EQ(client.items(), before);
  EXPECT_TRUE(client->release(server.url(), 400));
}

TEST(OutOfMemory, ARelayEndsTheSessionsThatItCannotServeAndGoesOn) {
  constexpr std::size_t large = 1'000'000;
  mock::Server server;
  fill(server, {property("config-root:root", "note", std::string(large, 'x')),
                link("config-root:root", "n:1", "link")});
  Relayed relay{options_for({&server}), {.max_request_size = large}};
  ASSERT_TRUE(relay.serves());
  const auto subscriber = [&] {
    RawSession session{relay.server.url(), Relayed::login()};
    session.subscribe();
    return session;
  };

  fail_one_allocation_of(large);  // While its results are planned.
  EXPECT_TRUE(mentions(subscriber().poll(), "the relay is out of memory"));

  RawSession session = subscriber();
  fail_one_allocation_of(large);  // While a request is read.
  session.commands.send("POST / HTTP/1.1\r\nContent-Length: 1000000\r\n\r\nx");
  ASSERT_TRUE(relay.logs("ran out of memory"));
  EXPECT_EQ(session.poll(), "");
  EXPECT_GT(subscriber().poll().size(), large);
}

}  // namespace
}  // namespace ifmap_v1::test
