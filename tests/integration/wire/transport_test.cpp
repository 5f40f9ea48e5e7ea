#include <sys/socket.h>

#include "ifmap/session/access.hpp"
#include "ifmap/snapshot.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/watched_client.hpp"

namespace ifmap_v1::test {
namespace {

using mock::Fault;
using mock::generate;
using Kind = Fault::Kind;

struct Trouble {
  std::string name;
  Fault fault;
  std::string cause;

  friend std::ostream& operator<<(std::ostream& out, const Trouble& trouble) { return out << trouble.name; }
};

std::vector<Trouble> troubles() {
  std::vector<Trouble> all{
      {"SilenceInTls", {Kind::hang, "handshake"}, "no end to the TLS handshake"},
      {"SilenceAtLogin", {Kind::hang, "newSession"}, "no reply for 1 s (newSession)"},
      {"SilenceAtSubscribe", {Kind::hang, "subscribe"}, "no reply for 1 s (subscribe)"},
      {"SilenceInPlaceOfTheSnapshot", {Kind::hang, "poll"}, "timed out: no reply"},
      {"SilenceInHeaders", {Kind::hang_in_headers, "poll"}, "stood still"},
      {"SilenceInBody", {Kind::hang_in_body, "poll"}, "stood still"},
      {"Unavailable", {Kind::unavailable}, "the server is unavailable (HTTP 503)"},
      {"WrongPassword", {Kind::wrong_password}, "wrong user or password"},
  };
  for (const std::string step : {"newSession", "subscribe", "poll"}) {
    all.push_back({"JunkAt_" + step, {Kind::junk, step}, "not valid HTTP"});
    all.push_back({"HtmlAt_" + step, {Kind::html, step}, "not IF-MAP"});
    all.push_back({"BrokenXmlAt_" + step, {Kind::broken_xml, step}, "cut off"});
    all.push_back({"WrongReplyAt_" + step, {Kind::wrong_reply, step}, "publishReceived in place of"});
    all.push_back({"SoapFaultAt_" + step,
                   {Kind::soap_fault, step},
                   "refused " + step + ": Fault: the mock was told to fail"});
    all.push_back({"CloseAt_" + step, {Kind::close, step}, "the server closed the connection"});
    all.push_back({"CutAt_" + step, {Kind::cut, step}, "in the middle of a reply"});
  }
  return all;
}

class BadServer : public testing::TestWithParam<Trouble> {};

TEST_P(BadServer, IsLeftWithItsCauseNamedAndNoneOfItsDataApplied) {
  mock::Server bad;
  mock::Server good;
  fill(bad, generate(400, 2));
  good.publish(generate(100));
  bad.inject(GetParam().fault);
  WatchedClient client{impatient(options_for({&bad, &good}))};
  EXPECT_TRUE(client.logs(GetParam().cause));
  // Only now, or the good server could win while a reply that has stood still is merely slow.
  good.mark();
  ASSERT_TRUE(client.reaches(State::synced, good));
  EXPECT_EQ(client.committed(), (db::Difference{.added = 100}));
}

INSTANTIATE_TEST_SUITE_P(All, BadServer, testing::ValuesIn(troubles()), testing::PrintToStringParamName{});

TEST(Transport, ASpoiledLiveReplyIsNotApplied) {
  for (const Kind kind : {Kind::cut, Kind::broken_xml, Kind::hang_in_body}) {
    mock::Server a;
    mock::Server b;
    fill(a, generate(100));
    fill(b, generate(100));
    WatchedClient client{impatient(options_for({&a, &b}))};
    ASSERT_TRUE(client.reaches(State::synced, a));
    a.inject({kind, "poll"});
    const Items more = generate(600);
    a.publish(std::span{more}.subspan(100));
    ASSERT_TRUE(client.reaches(State::synced, b));
    EXPECT_EQ(client.committed(), (db::Difference{.added = 100}));
  }
}

TEST(Transport, AQuietServerIsKeptUntilItStopsAnsweringProbes) {
  mock::Server a;
  mock::Server b;
  fill(a, generate(100));
  fill(b, generate(100));
  WatchedClient client{impatient(options_for({&a, &b}))};
  // Sixty probes take three times the timeout.
  ASSERT_TRUE(a.wait_until([](const mock::Counters& now) { return now.probes >= 60; }, patience));
  EXPECT_EQ(client->status().counters.sessions_lost, 0U);
  a.inject({Kind::hang});
  EXPECT_TRUE(client.reaches(State::synced, b));
  EXPECT_TRUE(client.logs("no reply for 1 s (renewSession)"));
}

TEST(Transport, BothConnectionsHaveTcpKeepalive) {
  mock::Server a;
  fill(a, generate(100));
  const WatchedClient client{options_for({&a})};
  ASSERT_TRUE(a.wait_until([](const mock::Counters& now) { return now.idle_polls == 1; }, patience));
  int with_keepalive = 0;
  for (int descriptor = 0; descriptor < 1024; ++descriptor) {
    int is_on = 0;
    socklen_t size = sizeof is_on;
    if (getsockopt(descriptor, SOL_SOCKET, SO_KEEPALIVE, &is_on, &size) == 0 && is_on != 0) ++with_keepalive;
  }
  EXPECT_EQ(with_keepalive, 2);
}

TEST(Transport, ASnapshotThatTricklesForFiveTimeoutsFinishesOnOneConnection) {
  mock::Server a;
  fill(a, generate(300));
  a.inject({.kind = Kind::trickle, .operation = "poll", .times = 1, .duration = 5s});
  a.inject({Kind::hang, "renewSession"});  // irond answers nothing else meanwhile.
  WatchedClient client{impatient(options_for({&a}))};
  ASSERT_TRUE(client.reaches(State::synced, a));
  EXPECT_EQ(a.counters().subscriptions, 1U);
}

TEST(SlowTransport, ASubscribeThatTakesTwentySecondsIsWaitedForByDefault) {
  mock::Server a;
  fill(a, generate(100));
  a.inject({.kind = Kind::delay, .operation = "subscribe", .duration = 20s});
  WatchedClient client{options_for({&a})};
  ASSERT_TRUE(client.reaches(State::synced, a));
  EXPECT_EQ(a.counters().subscriptions, 1U);
}

TEST(Transport, AServerThatOutlastsTheSetupTimeoutGetsLongerUntilItIsSyncedWith) {
  for (const char* step : {"newSession", "subscribe", "poll"}) {
    mock::Server a;
    fill(a, generate(100));
    a.inject({.kind = Kind::delay, .operation = step, .duration = 1500ms});
    ClientOptions options = options_for({&a});
    options.probe_interval = 10ms;
    options.setup_timeout = 200ms;
    WatchedClient client{options};
    ASSERT_TRUE(client.reaches(State::synced, a)) << step;
    EXPECT_TRUE(client.logs("raise --setup-timeout"));
  }
}

TEST(Transport, ASessionEndedFromElsewhereIsNamedAndResumed) {
  mock::Server a;
  fill(a, generate(100));
  WatchedClient client{options_for({&a})};
  ASSERT_TRUE(a.wait_until([](const mock::Counters& now) { return now.idle_polls == 1; }, patience));
  const Session intruder = session_with(a, "control-node");
  EXPECT_TRUE(client.reaches(State::connecting, a, "logged in as the same user"));
  EXPECT_TRUE(client.reaches(State::synced, a));
  EXPECT_EQ(client.committed(), (db::Difference{.added = 100}));
}

TEST(Transport, NoPasswordReachesTheLogEvenIfTheServerQuotesIt) {
  const mock::Server wrong{{.users = {{"control-node", "another"}}}};
  mock::Server right{{.users = {{"control-node", "s3cret-word"}}}};
  fill(right, generate(100));
  const ClientOptions options = options_for({&wrong, &right});
  WatchedClient client{options};
  ASSERT_TRUE(client.reaches(State::synced, right));
  const std::string base64 = "Y29udHJvbC1ub2RlOnMzY3JldC13b3Jk";
  EXPECT_TRUE(mentions(client.log(), "wrong user or password") && mentions(client.log(), "committed"));
  EXPECT_FALSE(mentions(client.log(), options.password) || mentions(client.log(), base64));
  const session::Access access{Login::of(options), {}, 1s};
  EXPECT_EQ(access.without_secrets("Basic " + base64 + " is s3cret-word"), "Basic *** is ***");
}

std::string outcome(const std::string& url, const Tls& tls, const std::string& user = "reader") {
  const Result<Snapshot> result =
      fetch({.servers = {url}, .user = user, .tls = tls, .end_of_rib = EndOfRib::none});
  return result ? "ok" : result.error().message;
}

TEST(Tls, TheChainAndTheHostAreVerifiedOrThePin) {
  const mock::Server server;
  const mock::Server unnamed{{.address = "127.0.0.2"}};
  const Scratch scratch;
  const auto ca_of = [&](const mock::Server& owner) {
    return Tls{.ca = scratch.file("ca.pem", owner.certificate().certificate_pem)};
  };
  const std::string by_name = "https://localhost" + server.url().substr(server.url().rfind(':'));

  EXPECT_PRED2(
      mentions, outcome(server.url(), {}),
      "self-signed certificate; give its CA, or check its SHA-256 and pin it: " + server.certificate().pin);
  EXPECT_PRED2(mentions, outcome(server.url(), ca_of(unnamed)), "untrusted certificate");
  EXPECT_PRED2(mentions, outcome(server.url(), {.pins = {unnamed.certificate().pin}}), "matches no pin");
  EXPECT_PRED2(mentions, outcome(unnamed.url(), ca_of(unnamed)), "IP address mismatch");
  EXPECT_EQ(server.counters().logins + unnamed.counters().logins, 0U);

  EXPECT_EQ(outcome(server.url(), ca_of(server)), "ok");
  EXPECT_EQ(outcome(by_name, ca_of(server)), "ok");
  EXPECT_EQ(outcome(unnamed.url(), {.pins = {unnamed.certificate().pin}}), "ok");
  EXPECT_EQ(outcome(server.url(), {.insecure = true}), "ok");
}

TEST(Tls, ANameMismatchSaysWhatTheCertificateIsForAndWhichOptionsHelp) {
  const mock::Server unnamed{{.address = "127.0.0.2"}};
  const mock::Server stranger;
  const Scratch scratch;
  const std::filesystem::path ca = scratch.file("ca.pem", unnamed.certificate().certificate_pem);

  const std::string mismatch = outcome(unnamed.url(), {.ca = ca});
  EXPECT_PRED2(mentions, mismatch, "it is for DNS:localhost");
  EXPECT_PRED2(mentions, mismatch, "--server-name");
  EXPECT_FALSE(mentions(mismatch, "give its CA"));
  EXPECT_PRED2(mentions, outcome(unnamed.url(), {.ca = ca, .server_name = "cfg1"}), "not for cfg1");
  EXPECT_PRED2(mentions, outcome(stranger.url(), {.ca = ca, .any_server_name = true}), "give its CA");
  EXPECT_PRED2(mentions, outcome(unnamed.url(), {}), "give its CA");
  EXPECT_THROW(outcome(unnamed.url(), {.any_server_name = true}), std::invalid_argument);
  EXPECT_EQ(unnamed.counters().logins + stranger.counters().logins, 0U);

  EXPECT_EQ(outcome(unnamed.url(), {.ca = ca, .server_name = "localhost"}), "ok");
  EXPECT_EQ(outcome(unnamed.url(), {.ca = ca, .any_server_name = true}), "ok");
}

TEST(Tls, WorksOverIpv6) {
  std::optional<mock::Server> server;
  try {
    server.emplace(mock::Options{.address = "::1"});
  } catch (const std::invalid_argument& error) {
    GTEST_SKIP() << error.what();
  }
  const Scratch scratch;
  EXPECT_TRUE(server->url().starts_with("https://[::1]:"));
  EXPECT_EQ(outcome(server->url(), {.ca = scratch.file("ca.pem", server->certificate().certificate_pem)}),
            "ok");
}

TEST(Tls, AClientCertificateLogsInWithoutAPassword) {
  const mock::Certificate ours = mock::make_certificate("node-1");
  const mock::Certificate strangers = mock::make_certificate("node-2");
  const mock::Server server{{.client_ca_pem = ours.certificate_pem}};
  const Scratch scratch;
  const auto with = [&](const mock::Certificate& certificate, const mock::Certificate& key) {
    return Tls{.pins = {server.certificate().pin},
               .cert = scratch.file("cert.pem", certificate.certificate_pem),
               .key = scratch.file("key.pem", key.key_pem)};
  };
  EXPECT_NE(outcome(server.url(), with(strangers, strangers), ""), "ok");
  EXPECT_THROW(outcome(server.url(), with(ours, strangers), ""), std::invalid_argument);
  EXPECT_EQ(server.counters().logins, 0U);
  EXPECT_EQ(outcome(server.url(), with(ours, ours), ""), "ok");
}

}  // namespace
}  // namespace ifmap_v1::test
