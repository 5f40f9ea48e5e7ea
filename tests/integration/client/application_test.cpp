// What a client tells the application beyond its changes, and what it can be told while it runs.

#include <future>

#include "ifmap/client/client_access.hpp"
#include "ifmap/db/work_queue.hpp"
#include "tests/support/manual_executor.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/watched_client.hpp"

namespace ifmap_v1::test {
namespace {

TEST(Application, AFeedOnAnExecutorIsSyncedOnlyOnceThatHasRunIt) {
  mock::Server server;
  fill(server, mock::generate(300));
  ManualExecutor executor;
  std::size_t heard = 0;
  Client client{options_for({&server})};
  const db::Feed feed = client.graph().subscribe(
      {}, [&](const db::Changes& changes) { heard += changes.size(); }, executor.get());
  client.start();
  ASSERT_TRUE(client.wait_until_synced(patience));
  client.graph().wait_for_callbacks();
  EXPECT_FALSE(feed.ever_synced());

  executor.run_queued();
  EXPECT_TRUE(feed.ever_synced());
  const db::Counts counts = client.graph().read().counts();
  EXPECT_EQ(heard, counts.nodes + counts.links);
}

TEST(Application, ACacheIsNotConfirmedAndItsConfirmationIsACallWithTheMarker) {
  const Scratch scratch;
  mock::Server server;
  fill(server, mock::generate(100), {"prod", 7});
  ClientOptions options = options_for({&server});
  options.cache = scratch.path() / "cache.xml";
  ASSERT_TRUE(WatchedClient{options}.reaches(State::synced, server));
  server.mark({"prod", 8});

  Observed<std::vector<db::Delivery>> calls;
  Client client{options};
  const db::Feed feed = client.graph().subscribe({}, {"all"}, [&](const db::Delivery& delivery) {
    calls.change([&](auto& all) { all.push_back(delivery); });
  });
  client.graph().wait_for_callbacks();
  EXPECT_FALSE(feed.ever_synced());
  client.start();
  ASSERT_TRUE(feed.wait_until_synced(patience));
  server.mark({"prod", 9});
  server.publish(Items{property("config-root:root", "note")});
  ASSERT_TRUE(calls.becomes([](const auto& all) { return all.size() == 3; }));

  const auto summary = [&](std::size_t index) {
    const db::Delivery call = calls.get().at(index);
    return std::tuple{call.changes.empty(), call.synced, call.marker};
  };
  EXPECT_EQ(summary(0), std::tuple(false, false, Marker{"prod", 7}));
  EXPECT_EQ(summary(1), std::tuple(true, true, Marker{"prod", 8}));
  EXPECT_EQ(summary(2), std::tuple(false, true, Marker{"prod", 9}));
}

TEST(Application, StoppingAClientWithoutAGraphEndsTheWaitForItsFeeds) {
  const mock::Server server;
  WatchedClient client{options_for({&server})};
  const db::Feed feed = client->graph().subscribe({}, [](const db::Changes&) {});
  std::future<bool> waiting = std::async(
      std::launch::async, [&] { return feed.wait_until_synced(std::chrono::milliseconds::max()); });
  ASSERT_TRUE(client.reaches(State::waiting, server));
  client->stop();
  EXPECT_FALSE(waiting.get());
}

TEST(Application, NoTaskOfAWorkQueueRunsWhileItsClientIsTakenApart) {
  const mock::Server server;
  Observed<int> runs;
  std::function<void()> endless;
  std::optional<db::WorkQueue> work;
  {
    Client client{options_for({&server})};
    work.emplace(client.graph());
    endless = [&] {
      EXPECT_TRUE(ClientAccess::history(client).transitions.empty());
      runs.change([](int& count) { ++count; });
      work->add("again", endless);
    };
    work->add("again", endless);
    ASSERT_TRUE(runs.becomes([](int count) { return count > 3; }));
  }
  work->add("too late", [] { ADD_FAILURE(); });
}

TEST(Application, TheStatusSaysForAsLongAsTheCacheCannotBeSaved) {
  const Scratch scratch;
  mock::Server server;
  fill(server, mock::generate(100));
  ClientOptions options = options_for({&server});
  options.cache = scratch.path() / "cache.xml";
  options.cache_interval = 10ms;
  const std::filesystem::path in_the_way = scratch.path() / "cache.xml.new";
  std::filesystem::create_directories(in_the_way / "not-empty");
  WatchedClient client{options};
  ASSERT_TRUE(eventually([&] { return mentions(client->status().cache_problem, "cannot save the cache"); }));
  std::filesystem::remove_all(in_the_way);
  EXPECT_TRUE(eventually([&] { return client->status().cache_problem.empty(); }));

  // The last save is made by stop().
  options.cache_interval = 24h;
  client->stop();
  server.mark({"prod", 1});
  WatchedClient second{options};
  ASSERT_TRUE(second.logs("saved the cache"));
  std::filesystem::create_directories(in_the_way / "not-empty");
  server.mark({"prod", 2});
  ASSERT_TRUE(eventually([&] { return second->status().marker == Marker{"prod", 2}; }));
  second->stop();
  EXPECT_TRUE(mentions(second->status().cache_problem, "cannot save the cache"));

  options.cache = scratch.file("notes.txt", "not a cache");
  EXPECT_TRUE(mentions(Client{options}.status().cache_problem, "is not a cache"));
}

TEST(Application, NewCredentialsAreForNewSessionsAndCostTheFeedsNothing) {
  mock::Server first{{.users = {{"old", "old-secret"}}}};
  mock::Server second{{.users = {{"new", "new-secret"}}}};
  const Items items = mock::generate(100);
  fill(first, items);
  fill(second, items);
  ClientOptions options = impatient(options_for({&first, &second}));
  options.tls.pins.pop_back();
  options.user = "old";
  options.password = "wrong-secret";
  std::atomic<int> calls = 0;
  WatchedClient client{options};
  const db::Feed feed = client->graph().subscribe({}, [&](const db::Changes&) { ++calls; });
  ASSERT_TRUE(client.logs("wrong user or password"));
  client->set_credentials("old", "old-secret");
  ASSERT_TRUE(client.reaches(State::synced, first));

  client->set_credentials("new", "new-secret", Tls{.pins = {second.certificate().pin}});
  EXPECT_THROW(client->set_credentials("a:b", "x"), std::invalid_argument);
  EXPECT_THROW(client->set_credentials("x", "x", Tls{.pins = {"no pin"}}), std::invalid_argument);
  const std::uint64_t lost = client->status().counters.sessions_lost;
  ASSERT_TRUE(is_probed_again(first, 3));
  EXPECT_EQ(client->status().counters.sessions_lost, lost);

  first.stop();
  ASSERT_TRUE(client.reaches(State::synced, second));
  EXPECT_FALSE(mentions(client.log(), "-secret"));
  EXPECT_EQ(calls, 1);
}

}  // namespace
}  // namespace ifmap_v1::test
