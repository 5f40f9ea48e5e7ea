#include <filesystem>

#include "ifmap/snapshot.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/watched_client.hpp"

namespace ifmap_v1::test {
namespace {

ClientOptions with_standby(ClientOptions options, EndOfRib mode = EndOfRib::marker) {
  options.standby = true;
  options.end_of_rib = mode;
  return options;
}

class EachMode : public testing::TestWithParam<EndOfRib> {
 protected:
  EachMode() {
    for (mock::Server* server : {&a_, &b_}) {
      server->publish(items_);
      if (GetParam() == EndOfRib::marker) server->mark({"db", 1});
    }
  }

  /// The graph comes from A. Nothing that follows may wait for the quiet period, or for a timeout.
  WatchedClient& start() {
    const std::filesystem::path cache = scratch_.path() / "cache";
    ClientOptions options = with_standby(options_for({&a_, &b_}), GetParam());
    options.cache = cache;
    {
      // With a cache that the server equals, quiet mode is synced at once.
      ClientOptions first = options_for({&a_});
      first.end_of_rib = EndOfRib::none;
      first.cache = cache;
      EXPECT_TRUE(WatchedClient{first}.logs("saved the cache"));
    }
    options.quiet_period = options.probe_interval = options.probe_timeout = 1h;
    WatchedClient& client = client_.emplace(options);
    EXPECT_TRUE(client.reaches(State::synced, a_));
    EXPECT_TRUE(client.logs(b_.url() + ": standing by"));
    return client;
  }

  void change_on_b() {
    b_.remove(std::span{items_}.last(1));
    items_.back() = link("config-root:root", "late:comer", "tie");
    b_.publish(std::span{items_}.last(1));
    if (GetParam() == EndOfRib::marker) b_.mark({"db", 2});
  }

  Items items_ = mock::generate(500);
  mock::Server a_;
  mock::Server b_;

 private:
  Scratch scratch_;
  std::optional<WatchedClient> client_;
};

TEST_P(EachMode, TheStandbyTakesOverFromAServerThatStopsWithNoNewSubscription) {
  WatchedClient& client = start();
  a_.stop();
  change_on_b();
  ASSERT_TRUE(client.comes_to_hold(items_));
  EXPECT_EQ(b_.counters().subscriptions, 1U);
  EXPECT_EQ(client.committed(), (db::Difference{.added = 1, .deleted = 1}));
  EXPECT_EQ(client->status().counters.takeovers, 1U);
}

TEST_P(EachMode, TheStandbyTakesOverFromAServerThatHangs) {
  WatchedClient& client = start();
  a_.inject({.kind = mock::Fault::Kind::hang});
  change_on_b();
  ASSERT_TRUE(client.comes_to_hold(items_));
  ASSERT_TRUE(client.logs("moved from " + a_.url() + " to " + b_.url() + ": it has stopped answering"));
  EXPECT_EQ(client->status().last_move.value().cause, MoveCause::hung);
  EXPECT_EQ(client->status().standby.value().server, a_.url());
  EXPECT_EQ(b_.counters().subscriptions, 1U);
}

INSTANTIATE_TEST_SUITE_P(Standby, EachMode,
                         testing::Values(EndOfRib::marker, EndOfRib::quiet, EndOfRib::none));

TEST(Standby, OneServerUnderTwoNamesGetsOneSession) {
  mock::Server server;
  mock::Server other;
  for (mock::Server* each : {&server, &other}) fill(*each, mock::generate(100));
  ClientOptions options = with_standby(options_for({&server, &other}));
  const std::string alias = "https://localhost:" + std::to_string(port_of(server));
  options.servers.insert(options.servers.begin() + 1, alias);
  WatchedClient client{options};
  ASSERT_TRUE(client.logs(alias + " is " + server.url() + " under another name"));
  ASSERT_TRUE(client.logs(other.url() + ": standing by"));
  EXPECT_EQ(server.counters().subscriptions, 1U);
  EXPECT_EQ(client->status().counters.sessions_lost, 0U);
  EXPECT_FALSE(client->move_to(alias));
}

TEST(Standby, AServerThatStaysDownIsReportedOnce) {
  mock::Server a;
  mock::Server b;
  fill(a, mock::generate(100));
  b.stop();
  WatchedClient client{with_standby(options_for({&a, &b}))};
  ASSERT_TRUE(eventually([&] { return client->status().counters.sessions_opened > 5; }));
  EXPECT_EQ(client->status().counters.sessions_lost, 1U);
  EXPECT_EQ(client->status().state, State::synced);
  EXPECT_FALSE(client->status().standby.value().ready);
}

TEST(Standby, AFetchOpensNone) {
  mock::Server a;
  mock::Server b;
  for (mock::Server* server : {&a, &b}) server->publish(mock::generate(100));
  ClientOptions options = with_standby(options_for({&a, &b}), EndOfRib::quiet);
  options.quiet_period = 100ms;
  std::optional<StandbyStatus> standby;
  options.on_state = [&](const Status& status) { standby = status.standby; };
  ASSERT_TRUE(fetch(options, {.require_complete = true}));
  EXPECT_FALSE(standby);
}

}  // namespace
}  // namespace ifmap_v1::test
