// Waits and slow replies over real sockets. tests/scenarios has the many cases, in virtual time.

#include "tests/support/watched_client.hpp"

namespace ifmap_v1::test {
namespace {

using mock::generate;

constexpr std::chrono::hours for_ever{24};

mock::Fault trickle(const std::string& operation) {
  // Long enough that no reply ends, and short enough that a byte comes inside every timeout.
  return {.kind = mock::Fault::Kind::trickle, .operation = operation, .duration = 100s};
}

ClientOptions with_a_short_timeout(ClientOptions options) {
  options.probe_interval = 50ms;
  options.probe_timeout = 2s;
  return options;
}

TEST(Waiting, AServerThatAnswersNoProbeIsNotConfirmedByItsSilence) {
  mock::Server a;
  fill(a, generate(1000));
  ClientOptions options = with_a_short_timeout(options_for({&a}));
  options.end_of_rib = EndOfRib::quiet;
  options.quiet_period = 200ms;
  WatchedClient client{options};
  ASSERT_TRUE(client.reaches(State::synced, a));
  a.inject({mock::Fault::Kind::hang, "renewSession"});
  a.restart(generate(800));
  ASSERT_TRUE(client.reaches(State::waiting, a));
  ASSERT_TRUE(client.reaches(State::connecting, a, "timed out"));
  EXPECT_EQ(client.committed().deleted, 0U);
  a.heal();
  EXPECT_TRUE(client.comes_to_hold(generate(800)));
}

TEST(Waiting, AWaitEndsOnTimeHoweverLongTheProbeInterval) {
  mock::Server a;
  a.publish(generate(100));
  ClientOptions options = options_for({&a});
  options.end_of_rib = EndOfRib::quiet;
  options.quiet_period = 100ms;
  options.probe_interval = for_ever;
  EXPECT_TRUE(WatchedClient{options}.reaches(State::synced, a, "quiet"));
}

TEST(Waiting, AWithdrawnMarkerCanBeReleasedInQuietMode) {
  mock::Server a;
  fill(a, generate(100));
  ClientOptions options = options_for({&a});
  options.end_of_rib = EndOfRib::quiet;
  WatchedClient client{options};
  ASSERT_TRUE(client.reaches(State::synced, a));
  a.withdraw_marker();
  ASSERT_TRUE(client.reaches(State::waiting, a, "withdrawn"));
  ASSERT_TRUE(client->release(a.url(), 0));
  a.publish(generate(110));
  EXPECT_TRUE(client.comes_to_hold(generate(110)));
}

class Trickle : public testing::TestWithParam<const char*> {};

TEST_P(Trickle, DoesNotKeepTheClientFromAHealthyServer) {
  mock::Server a;
  mock::Server b;
  fill(a, generate(100));
  fill(b, generate(100));
  a.inject(trickle(GetParam()));
  WatchedClient client{with_a_short_timeout(options_for({&a, &b}))};
  EXPECT_TRUE(client.reaches(State::synced, b));
  EXPECT_TRUE(client.logs("left " + a.url() + ": its reply was too slow"));
}

INSTANTIATE_TEST_SUITE_P(In, Trickle, testing::Values("newSession", "subscribe", "poll", "renewSession"));

TEST(Waiting, AProbeThatEndsLateDoesNotCloseTheSessionBesideIt) {
  mock::Server a;
  mock::Server b;
  fill(a, generate(100));
  b.publish(generate(100));
  a.inject({.kind = mock::Fault::Kind::trickle, .operation = "renewSession", .duration = 3s});
  WatchedClient client{with_a_short_timeout(options_for({&a, &b}))};
  ASSERT_TRUE(client.reaches(State::waiting, b));
  const std::size_t probes = a.counters().probes;
  ASSERT_TRUE(a.wait_until([&](const mock::Counters& now) { return now.probes > probes; }, patience));
  EXPECT_EQ(b.counters().open_sessions, 1U);
  a.heal();
  EXPECT_TRUE(client.reaches(State::synced, a));
  EXPECT_EQ(b.counters().subscriptions, 1U);
}

TEST(Waiting, ALiveReplyThatTricklesAgesTheData) {
  mock::Server a;
  fill(a, generate(100));
  WatchedClient client{with_a_short_timeout(options_for({&a}))};
  ASSERT_TRUE(client.reaches(State::synced, a));
  a.inject(trickle("poll"));
  a.publish(generate(110));
  ASSERT_TRUE(client.reaches(State::loading, a, "a reply has been arriving for over 2 s"));
  const auto now = std::chrono::steady_clock::now();
  EXPECT_GE(now - client->status().stale_since.value_or(now), 2s);
  EXPECT_EQ(a.counters().subscriptions, 1U);
}

}  // namespace
}  // namespace ifmap_v1::test
