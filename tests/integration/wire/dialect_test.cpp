// Servers with limits of their own: Contrail's embedded one, and one that allows no deep subscription.

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include "ifmap/client/fetch.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"
#include "tests/support/relayed.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/watched_client.hpp"

namespace ifmap_v1::test {
namespace {

class Embedded : public testing::Test {
 protected:
  Embedded() {
    for (mock::Server* server : {&a, &b, &c, &d}) server->publish(mock::generate(100));
  }

  [[nodiscard]] std::size_t total(std::size_t mock::Counters::* count) const {
    return a.counters().*count + b.counters().*count + c.counters().*count + d.counters().*count;
  }

  [[nodiscard]] ClientOptions quiet() const {
    ClientOptions options = options_for({&a, &b, &c, &d});
    options.end_of_rib = EndOfRib::quiet;
    options.quiet_period = 500ms;
    return options;
  }

  mock::Server a{{.dialect = mock::Dialect::embedded}};
  mock::Server b{{.dialect = mock::Dialect::embedded}};
  mock::Server c{{.dialect = mock::Dialect::embedded}};
  mock::Server d{{.dialect = mock::Dialect::embedded}};
};

TEST_F(Embedded, AClientSubscribesOnceAsksForNoMarkerAndWarnsOnce) {
  WatchedClient client{quiet()};
  ASSERT_TRUE(client.reaches(State::synced, a));
  EXPECT_EQ(total(&mock::Counters::subscriptions), 1U);
  EXPECT_EQ(total(&mock::Counters::searches), 0U);
  const std::string log = client.log();
  EXPECT_TRUE(mentions(log, "leaves a queue"));
  EXPECT_EQ(log.find("leaves a queue"), log.rfind("leaves a queue"));
}

TEST_F(Embedded, SoDoesADump) {
  const Snapshot snapshot = client::fetch_even_unconfirmed(options_for({&a, &b, &c, &d}), {}).value();
  EXPECT_GT(snapshot.graph.read().counts().items(), 90U);
  EXPECT_EQ(total(&mock::Counters::subscriptions), 1U);
  EXPECT_EQ(total(&mock::Counters::searches), 0U);
  ASSERT_EQ(snapshot.warnings.size(), 1U);
  EXPECT_PRED2(mentions, snapshot.warnings[0], "leaves a queue");
}

TEST_F(Embedded, TheRegisterCommandDoesNotSearchIt) {
  const Scratch scratch;
  const Process command{
      {"env", "IFMAP_PASSWORD=x", command_path(), "register", a.url(), "--user", "registrar", "--pin",
       a.certificate().pin, "--zookeeper", "127.0.0.1:1/services", "--probe-interval", "0.01"},
      scratch.path() / "log"};
  ASSERT_TRUE(
      a.wait_until([](const mock::Counters& now) { return now.probes + now.searches > 5; }, patience));
  EXPECT_EQ(a.counters().searches, 0U);
  EXPECT_EQ(a.counters().logins, 1U);
}

TEST_F(Embedded, TheTimeOfTheLastPollReplyMovesWithRepliesAndNotWithProbes) {
  WatchedClient client{impatient(quiet())};
  ASSERT_TRUE(client.reaches(State::synced, a));
  const auto last_reply = [&] { return client->status().sessions.at(0).last_poll_reply.value(); };
  const auto before = std::chrono::steady_clock::now();
  ASSERT_TRUE(is_probed_again(a, 3));
  EXPECT_LT(last_reply(), before);
  a.publish(Items{property("project:new", "display-name")});
  ASSERT_TRUE(client.logs("committed 1 added"));
  EXPECT_GT(last_reply(), before);
}

/// After some exchanges Linux would be delaying its acknowledgements, which costs 40 ms a result.
TEST_F(Embedded, APollAcknowledgesAtOnceSoThatABacklogDrains) {
  WatchedClient client{quiet()};
  ASSERT_TRUE(client.reaches(State::synced, a));
  for (int change = 0; change < 10; ++change) {
    a.publish(Items{property("project:churn", "display-name")});
    a.remove(Items{property("project:churn", "display-name")});
  }
  a.publish(Items{property("project:last", "one"), property("project:last", "two")});
  ASSERT_TRUE(client.logs("committed 2 added"));
  ASSERT_TRUE(comes_to_rest(a));

  const auto is_on = [](int descriptor, int level, int option) {
    int value = 0;
    socklen_t size = sizeof value;
    return getsockopt(descriptor, level, option, &value, &size) == 0 && value != 0;
  };
  const auto eager_connections = [&] {
    int count = 0;
    for (int descriptor = 0; descriptor < 1024; ++descriptor)
      count +=
          is_on(descriptor, SOL_SOCKET, SO_KEEPALIVE) && is_on(descriptor, IPPROTO_TCP, TCP_QUICKACK) ? 1 : 0;
    return count;
  };
  EXPECT_TRUE(eventually([&] { return eager_connections() == 2; }));
}

Items chain(int links) {
  Items items;
  for (std::string last = "config-root:root"; std::ssize(items) < links;) {
    const std::string next = "hop:" + std::to_string(items.size() + 1);
    items.push_back(link(std::exchange(last, next), next, "next"));
  }
  return items;
}

TEST(Depth, AGraphOfMoreThan255LinksComesWhole) {
  mock::Server a;
  fill(a, chain(1000));
  const Snapshot snapshot = fetch(options_for({&a})).value();
  EXPECT_EQ(contents(snapshot.graph), sorted(chain(1000)));
  EXPECT_TRUE(snapshot.complete && snapshot.warnings.empty());
}

TEST(Depth, ADumpThatReachesAServersLimitIsNotComplete) {
  mock::Server a{{.max_depth = 255}};
  fill(a, chain(254));
  EXPECT_TRUE(fetch(options_for({&a}))->complete);

  fill(a, chain(300));
  EXPECT_FALSE(fetch(options_for({&a})));
  const Snapshot cut = client::fetch_even_unconfirmed(options_for({&a}), {}).value();
  EXPECT_EQ(cut.graph.read().counts().links, 255U);
  EXPECT_FALSE(cut.complete || cut.marker);
  EXPECT_PRED2(mentions, cut.reason, "limit of 255 links");
  EXPECT_EQ(fetch(options_for({&a}), {.require_complete = true, .timeout = 200ms}).error().cause,
            Cause::not_confirmed);

  const Scratch scratch;
  ClientOptions with_cache = options_for({&a});
  with_cache.cache = scratch.path() / "cache";
  {
    WatchedClient client{with_cache};
    ASSERT_TRUE(client.reaches(State::waiting, a, "limit of 255 links"));
    EXPECT_EQ(client->status().doubt, Doubt::too_deep);
    client->release(a.url(), 0).check();
  }
  EXPECT_FALSE(read_files({with_cache.cache})->complete);
  EXPECT_EQ(Client{with_cache}.graph().read().counts().links, 255U);
}

TEST(Depth, ARelayWithholdsTheMarkerOfAGraphThatMayBeCutOff) {
  mock::Server a{{.max_depth = 255}};
  for (const int links : {254, 300}) {
    fill(a, chain(links));
    ClientOptions believing = options_for({&a});
    believing.end_of_rib = EndOfRib::none;
    const Relayed relay{believing};
    ASSERT_TRUE(relay.serves());
    EXPECT_EQ(relay.open()->marker().value().has_value(), links == 254);
  }
}

TEST(Depth, AFailoverToAServerWithALimitDeletesNothingBeyondIt) {
  mock::Server a;
  mock::Server b{{.max_depth = 255}};
  fill(a, chain(300));
  fill(b, chain(300));
  WatchedClient client{options_for({&a, &b})};
  ASSERT_TRUE(client.reaches(State::synced, a));
  a.stop();
  ASSERT_TRUE(client.reaches(State::waiting, b, "deeper"));
  EXPECT_EQ(client.items(), sorted(chain(300)));
}

}  // namespace
}  // namespace ifmap_v1::test
