#include <future>
#include <thread>

#include "ifmap/client/fetch.hpp"
#include "tests/support/follower.hpp"
#include "tests/support/watched_client.hpp"

namespace ifmap_v1::test {
namespace {

using db::Difference;
using mock::Dialect;
using mock::generate;
using Kind = mock::Fault::Kind;

class EachDialect : public testing::TestWithParam<std::tuple<Dialect, bool>> {};

TEST_P(EachDialect, IsMirroredAndFollowedWithNoSetting) {
  const auto [dialect, chunked] = GetParam();
  const auto as_served = [served_by = dialect](Items items) {
    if (served_by == Dialect::embedded) items.erase(items.begin());  // Its root has no properties.
    return items;
  };
  mock::Server server{{.dialect = dialect, .chunked_replies = chunked}};
  fill(server, generate(1000));  // Several times the size at which juniper would split it.
  ClientOptions options = options_for({&server});
  options.probe_interval = 10ms;
  WatchedClient client{options};
  ASSERT_TRUE(client->wait_until_synced(patience));
  EXPECT_EQ(client.items(), sorted(as_served(generate(1000))));

  const Items more = generate(1100);
  server.publish(std::span{more}.subspan(1000));
  EXPECT_TRUE(client.comes_to_hold(as_served(more)));
  server.remove(std::span{more}.subspan(1050));
  EXPECT_TRUE(client.comes_to_hold(as_served(generate(1050))));
  EXPECT_TRUE(server.wait_until([](const mock::Counters& now) { return now.probes >= 3; }, patience));
  EXPECT_EQ(client->status().counters.sessions_opened, 1U);
}

INSTANTIATE_TEST_SUITE_P(
    All, EachDialect,
    testing::Combine(testing::Values(Dialect::stock, Dialect::juniper, Dialect::embedded), testing::Bool()));

TEST(Failover, GoesToTheOtherServerFirstAndReportsNoChange) {
  mock::Server a;
  mock::Server b;
  fill(a, generate(1000));
  fill(b, generate(1000));
  WatchedClient client{options_for({&a, &b})};
  ASSERT_TRUE(client.reaches(State::synced, a, "marker"));
  a.restart(generate(500));
  ASSERT_TRUE(client.reaches(State::synced, b));
  EXPECT_EQ(client.committed(), (Difference{.added = 1000}));
  EXPECT_EQ(a.counters().subscriptions, 1U);
}

TEST(Failover, TheOnlyServerRestartsTwiceAndOnlyTheTrueDifferenceIsCommitted) {
  mock::Server a;
  fill(a, generate(1000));
  WatchedClient client{options_for({&a})};
  ASSERT_TRUE(client.reaches(State::synced, a));
  for (const std::size_t refilled : {500U, 900U}) {
    a.restart(generate(refilled));
    ASSERT_TRUE(client.reaches(State::waiting, a, "no end-of-RIB marker"));
    EXPECT_EQ(client.items(), sorted(generate(1000)));
  }
  Items truth = generate(990);
  truth.push_back(property("config-root:root", "display-name", "new"));
  a.refill(truth, 100, 1ms, Marker{});
  ASSERT_TRUE(client.reaches(State::synced, a));
  EXPECT_EQ(client.items(), sorted(truth));
  EXPECT_EQ(client.committed(), (Difference{.added = 1001, .deleted = 10}));
}

TEST(Failover, HalfASnapshotIsNeverShown) {
  mock::Server a;
  fill(a, generate(1000));
  a.inject({Kind::cut, "poll"});
  WatchedClient client{options_for({&a})};
  ASSERT_TRUE(client.logs("in the middle of a reply"));
  EXPECT_FALSE(client->ever_synced());
  EXPECT_EQ(client.items(), Items{});
  a.heal();
  EXPECT_TRUE(client.comes_to_hold(generate(1000)));
}

TEST(Failover, APurgeDeletesNothingEvenIfAnotherUsersMarkerSurvivesIt) {
  for (const Dialect dialect : {Dialect::stock, Dialect::juniper}) {
    mock::Server a{{.dialect = dialect}};
    a.publish(generate(60));
    Session operator_session = session_with(a);
    operator_session.mark({}).check();
    WatchedClient client{options_for({&a})};
    ASSERT_TRUE(client.reaches(State::synced, a));
    a.purge();
    a.publish(generate(30));
    ASSERT_TRUE(client.reaches(State::waiting, a, "older than the last reload"));
    a.publish(generate(60));
    operator_session.mark({}).check();
    ASSERT_TRUE(client.reaches(State::synced, a));
    EXPECT_EQ(client.committed(), (Difference{.added = 60}));
  }
}

TEST(Failover, AServerThatIsBehindIsNotTakenUntilItCatchesUp) {
  mock::Server a;
  mock::Server b;
  fill(a, generate(1000), {"prod", 7});
  fill(b, generate(990), {"prod", 6});
  WatchedClient client{options_for({&a, &b})};
  ASSERT_TRUE(client.reaches(State::synced, a));
  a.stop();
  ASSERT_TRUE(client.reaches(State::waiting, b, "behind"));
  fill(b, generate(1000), {"prod", 7});
  ASSERT_TRUE(client.reaches(State::synced, b));
  EXPECT_EQ(client.committed(), (Difference{.added = 1000}));
}

TEST(Failover, AnEditOrADeleteAfterTheMarkerIsNotRolledBack) {
  const Items allow{property("config-root:root", "acl", "allow")};
  const Items deny{property("config-root:root", "acl", "deny")};
  for (const bool is_delete : {false, true}) {
    mock::Server a;
    mock::Server b;
    for (mock::Server* server : {&a, &b}) {
      server->publish(generate(100));
      fill(*server, allow, {"prod", 7});
    }
    const auto change = [&](mock::Server& server) {
      if (is_delete) {
        server.remove(allow);
      } else {
        server.publish(deny);
      }
    };
    Items changed = generate(100);
    if (!is_delete) changed.push_back(deny.front());

    WatchedClient client{options_for({&a, &b})};
    ASSERT_TRUE(client.reaches(State::synced, a));
    change(a);
    ASSERT_TRUE(client.comes_to_hold(changed));
    a.stop();
    ASSERT_TRUE(client.reaches(State::waiting, b, "behind"));
    change(b);
    ASSERT_TRUE(client.reaches(State::synced, b));
    EXPECT_EQ(client.items(), sorted(changed));
  }
}

TEST(Failover, ServersBeyondTheThirdAreOnlyAskedForTheirMarker) {
  std::array<mock::Server, 5> servers;
  auto& [a, b, c, d, e] = servers;
  for (mock::Server& server : servers) server.publish(generate(100));
  e.mark();
  WatchedClient client{options_for({&a, &b, &c, &d, &e})};
  ASSERT_TRUE(client.reaches(State::synced, e));
  EXPECT_EQ(d.counters().subscriptions, 0U);
  for (const mock::Server* server : {&a, &b, &c}) {
    EXPECT_EQ(server->counters().subscriptions, 1U);
    EXPECT_TRUE(
        server->wait_until([](const mock::Counters& now) { return now.open_sessions == 0; }, patience));
  }
}

TEST(Failover, AMassDeleteIsHeldUntilExactlyThatIsReleased) {
  mock::Server a;
  const Items items = generate(1000);
  fill(a, items);
  WatchedClient client{options_for({&a})};
  ASSERT_TRUE(client.reaches(State::synced, a));
  EXPECT_FALSE(client->release(a.url(), 0));
  a.remove(std::span{items}.subspan(400));
  ASSERT_TRUE(client.reaches(State::held, a, "600 of 1000"));
  EXPECT_GT(client->status().sessions.at(0).deletes_by_type.at("virtual-network"), 0U);
  EXPECT_FALSE(client->release(a.url(), 599));
  EXPECT_EQ(client.items().size(), 1000U);
  EXPECT_TRUE(client->release(a.url(), 600));
  EXPECT_TRUE(client.comes_to_hold(generate(400)));
}

TEST(Client, AStuckConsumerDoesNotStopAFailover) {
  const auto version = [](int number) {
    return Items{property("config-root:root", "edited", std::to_string(number))};
  };
  mock::Server a;
  mock::Server b;
  fill(a, generate(100));
  fill(b, generate(110));
  Client client{options_for({&a, &b})};
  std::promise<void> unstick;
  Observed<std::vector<db::Changes>> calls;
  const db::Feed feed =
      client.graph().subscribe({}, [&, stuck = unstick.get_future().share()](const db::Changes& changes) {
        calls.change([&](auto& all) { all.push_back(changes); });
        stuck.wait();
      });
  client.start();
  EXPECT_TRUE(calls.becomes([](const auto& all) { return !all.empty(); }));

  const auto has_sent_all = [](const mock::Counters& now) { return now.idle_polls == 1; };
  a.stop();
  constexpr int edits = 200;
  for (int number = 1; number <= edits; ++number) {
    EXPECT_TRUE(b.wait_until(has_sent_all, patience));
    b.publish(version(number));
  }
  EXPECT_TRUE(b.wait_until(has_sent_all, patience));
  client.stop();
  EXPECT_EQ(client.status().counters.commits, 2U + edits);
  EXPECT_EQ(calls.get().size(), 1U) << "the consumer was not stuck";
  unstick.set_value();
  client.graph().wait_for_callbacks();

  // What was kept for it is one change an object, however many commits there were.
  const std::vector<db::Changes> delivered = calls.get();
  ASSERT_EQ(delivered.size(), 2U);
  EXPECT_LE(delivered.back().size(), 2 * (10U + 1));
  Follower follower;
  for (const db::Changes& changes : delivered) follower.apply(changes);
  Items expected = generate(110);
  expected.push_back(version(edits).front());
  EXPECT_EQ(follower.items(), sorted(expected));
}

TEST(Client, LocalItemsFromAnotherThreadSurviveEveryAudit) {
  mock::Server a;
  fill(a, generate(300));
  WatchedClient client{options_for({&a})};
  ASSERT_TRUE(client.reaches(State::synced, a));
  // No item is written twice, so one that an audit took would stay missing.
  Observed<std::size_t> added;
  const auto adds_more = [&] {
    return added.becomes([before = added.get()](std::size_t now) { return now > before + 1; });
  };
  {
    const std::jthread agent{[&](const std::stop_token& stop) {
      for (std::size_t count = 1; !stop.stop_requested(); ++count) {
        client->local().add(
            {config_root(), db::NodeId{"agent", std::to_string(count)}, contrail_metadata("local")});
        added.set(count);
        std::this_thread::yield();
      }
    }};
    for (std::size_t remote = 299; remote >= 295; --remote) {
      ASSERT_TRUE(adds_more());
      a.restart(generate(remote));
      ASSERT_TRUE(client.reaches(State::waiting, a));
      ASSERT_TRUE(adds_more());
      a.mark();
      ASSERT_TRUE(client.reaches(State::synced, a));
    }
  }
  EXPECT_EQ(client.committed(), (Difference{.added = 300, .deleted = 5}));
  EXPECT_EQ(client->graph().read().counts().items(), 295 + added.get());
}

TEST(Client, AViewThatIsKeptOpenDelaysNeitherACommitNorAFailover) {
  mock::Server a;
  mock::Server b;
  fill(a, generate(100));
  fill(b, generate(102));
  WatchedClient client{options_for({&a, &b})};
  ASSERT_TRUE(client.reaches(State::synced, a));
  const auto comes_to_hold = [&](std::size_t items) {
    return std::async(std::launch::async, [&] { return client.comes_to_hold(generate(items)); }).get();
  };
  const db::View view = client->graph().read();
  a.publish(std::vector{generate(101).back()});
  EXPECT_TRUE(comes_to_hold(101));
  a.stop();
  EXPECT_TRUE(comes_to_hold(102));
  EXPECT_EQ(view.counts().items(), 100U);
  EXPECT_GT(client->graph().pinned_memory(), 0U);
}

TEST(Client, StopsInEveryStateWithoutWaitingForATimeout) {
  for (const char* operation : {"handshake", "newSession", "subscribe", "poll", "renewSession"}) {
    mock::Server a;
    fill(a, generate(100));
    a.inject({Kind::hang, operation});
    a.inject({Kind::hang, "endSession"});
    ClientOptions options = options_for({&a});
    options.probe_interval = 10ms;
    options.probe_timeout = 24h;
    Client client{options};
    client.start();
    ASSERT_TRUE(a.wait_until([](const mock::Counters& now) { return now.faults > 0; }, patience));
    auto waiter = std::async(std::launch::async,
                             [&] { return client.wait_until_synced(std::chrono::milliseconds::max()); });
    client.stop();
    EXPECT_EQ(waiter.get(), client.ever_synced());
    EXPECT_EQ(client.status().state, State::stopped);
  }
}

TEST(Client, MayBeStoppedFromItsOwnCallback) {
  mock::Server a;
  fill(a, generate(100));
  std::promise<void> stopped;
  Client client{options_for({&a})};
  const db::Feed feed = client.graph().subscribe({}, [&](const db::Changes&) {
    client.stop();
    stopped.set_value();
  });
  client.start();
  stopped.get_future().wait();
  EXPECT_TRUE(client.ever_synced());
  EXPECT_TRUE(a.wait_until([](const mock::Counters& now) { return now.open_sessions == 0; }, patience));
}

TEST(Client, RefusesBadOptionsAtConstruction) {
  const std::vector<std::string> one{"https://localhost:1"};
  const std::vector<ClientOptions> bad{
      {},
      {.servers = {"localhost:8443"}},
      {.servers = {"http://localhost:8443"}},
      {.servers = {"https://localhost:99999"}},
      {.servers = one, .user = "a:b"},
      {.servers = one, .tls = {.pins = {"abc"}}},
      {.servers = one, .tls = {.ca = "/no/such/file"}},
      {.servers = one, .root = {"ip-address", "nowhere"}},
      {.servers = one, .max_delete_percent = 101},
      {.servers = one, .probe_interval = 0s},
      {.servers = one, .delete_window = -1s},
  };
  for (const ClientOptions& options : bad) EXPECT_THROW(Client{options}, std::invalid_argument);
}

TEST(Fetch, PrefersAConfirmedServerAndFailsWithoutOne) {
  mock::Server a;
  mock::Server b;
  mock::Server down;
  down.stop();
  a.publish(generate(200));
  b.publish(generate(100));
  const ClientOptions options = options_for({&down, &b, &a});
  EXPECT_EQ(fetch(options).error().cause, Cause::not_confirmed);
  const Snapshot partial = client::fetch_even_unconfirmed(options, {}).value();
  EXPECT_FALSE(partial.complete);
  EXPECT_EQ(contents(partial.graph), sorted(generate(200)));
  EXPECT_EQ(fetch(options, {.require_complete = true, .timeout = 100ms}).error().cause, Cause::not_confirmed);

  ClientOptions credulous = options;
  credulous.end_of_rib = EndOfRib::none;
  EXPECT_EQ(fetch(credulous)->server, b.url());

  b.mark({"prod", 3});
  const Snapshot confirmed = fetch(options).value();
  EXPECT_TRUE(confirmed.complete && confirmed.server == b.url() && confirmed.marker == (Marker{"prod", 3}));
}

}  // namespace
}  // namespace ifmap_v1::test
