// Who gets into a relay, and what one client can cost the others.

#include <boost/algorithm/string/replace.hpp>

#include "tests/support/call.hpp"
#include "tests/support/relayed.hpp"

namespace ifmap_v1::test::relay_guards {
namespace {

class RelayGuards : public testing::Test {
 protected:
  RelayGuards() { fill(upstream, items); }

  Relayed& start(relay::Options options = {}) {
    relay.emplace(options_for({&upstream}), std::move(options));
    EXPECT_TRUE(relay->serves());
    return *relay;
  }

  [[nodiscard]] std::string url() const { return relay->server.url(); }

  /// More than the kernel buffers for a connection.
  void publish_much() {
    for (char letter = 'a'; letter < 'u'; ++letter)
      items.push_back(
          property("config-root:root", std::string{"large-"} + letter, std::string(1U << 20U, letter)));
    upstream.publish(std::span{items}.last(20));
    ASSERT_TRUE(relay->client.comes_to_hold(items));
  }

  std::string problem_with(const relay::Options& options) {
    try {
      Client client{options_for({&upstream})};
      const relay::Server server{client, options};
      return "none";
    } catch (const std::invalid_argument& error) {
      return boost::replace_all_copy(std::string{error.what()}, scratch.path().string() + "/", "");
    }
  }

  Items items = mock::generate(200);
  mock::Server upstream;
  Scratch scratch;
  std::optional<Relayed> relay;
};

std::string pem_of(const mock::Certificate& certificate) {
  return certificate.certificate_pem + certificate.key_pem;
}

TEST_F(RelayGuards, BadOptionsAreNamed) {
  const mock::Certificate one = mock::make_certificate("one");
  const std::filesystem::path cert = scratch.file("cert", one.certificate_pem);
  const std::vector<std::pair<relay::Options, std::string>> cases{
      {{}, "a relay needs a file of users or the authorities of its clients"},
      // It is refused before anything listens.
      {{.listen = "192.0.2.1:0", .no_login = true}, "a relay without a login may listen only on loopback"},
      {{.listen = "8453", .no_login = true}, "a relay needs ADDRESS:PORT"},
      {{.users = scratch.file("users", "a:b\n\nmy-secret\n")},
       "cannot use users: line 3 is not USER:PASSWORD"},
      {{.users = scratch.file("remarks", "# a:b\n")}, "cannot use remarks: it names no user"},
      {{.users = scratch.path() / "absent"}, "cannot read absent: No such file"},
      {{.client_ca = scratch.file("empty", "")}, "empty is empty"},
      {{.client_ca = scratch.file("junk", "junk")},
       "cannot use junk: the clients' authorities are not usable"},
      {{.cert = cert, .key = scratch.file("key", mock::make_certificate("two").key_pem), .no_login = true},
       "cannot use cert, key: the key is not that certificate's"},
      {{.no_login = true, .max_sessions = 0}, "the relay's limits must be above zero"}};
  for (const auto& [options, expected] : cases)
    EXPECT_EQ(problem_with(options).substr(0, expected.size()), expected);
}

TEST_F(RelayGuards, AWrongLoginIsRefusedAndNoPasswordIsLogged) {
  start();
  for (const http::Credentials& wrong : std::vector<http::Credentials>{
           {"cn1", "second-secret"}, {"cn1", "first-secre"}, {"cn1", ""}, {"cn3", "x"}})
    EXPECT_EQ(relay->open(wrong).error().cause, Cause::unauthorized);
  EXPECT_EQ(relay->server.status().refusals, 4U);
  ASSERT_TRUE(relay->logs("it gave a wrong password for cn1"));
  EXPECT_FALSE(mentions(relay->log.get(), "secre"));
}

TEST_F(RelayGuards, AClientWithAWrongLoginIsListedUntilItGetsIn) {
  start();
  EXPECT_FALSE(relay->open({"cn1", "wrong"}));
  EXPECT_FALSE(relay->open({"cn1", "wrong"}));
  EXPECT_TRUE(relay->open({"cn2", "second-secret"}));
  const RefusedClient refused = relay->server.status().refused.at(0);
  EXPECT_EQ(std::tie(refused.host, refused.user, refused.times), std::tuple("127.0.0.1", "cn1", 2U));
  EXPECT_TRUE(relay->open());
  EXPECT_TRUE(relay->server.status().refused.empty());
}

TEST_F(RelayGuards, NeitherAHealthCheckNorAChallengeIsARefusal) {
  start();
  EXPECT_EQ(relay->open({"", ""}).error().cause, Cause::unauthorized);
  EXPECT_EQ(std::get<http::Reply>(call("http" + url().substr(5), {.method = "GET"})).status, 400U);
  EXPECT_TRUE(RawConnection{url()}.has_connected());
  EXPECT_EQ(relay->server.status().refusals, 0U);
}

TEST_F(RelayGuards, AUserWhosePasswordHasChangedIsThrownOutAndNoOther) {
  start({.users = scratch.file("users", "cn1:first-secret\ncn2:x\n")});
  const RawSession changed{url(), Relayed::login()};
  RawSession other{url(), {"cn2", "x"}};
  const std::size_t connections = relay->server.status().connections;
  std::ignore = scratch.file("users", "cn1:a-new-and-longer-secret\ncn2:x\n");
  EXPECT_TRUE(relay->comes_to([&](const RelayStatus& now) { return now.connections < connections; }));
  EXPECT_TRUE(mentions(other.ask(protocol::renew_session()), "renewSessionResult"));
}

// Only the first refusal is logged, so this needs a relay of its own.
TEST_F(RelayGuards, APasswordInThePlaceOfTheUserIsNotLogged) {
  EXPECT_FALSE(start().open({"first-secret", ""}));
  ASSERT_TRUE(relay->logs("its user is not known"));
  EXPECT_FALSE(mentions(relay->log.get(), "secre"));
}

TEST_F(RelayGuards, AClientThatDistrustsTheRelayIsLogged) {
  start();
  EXPECT_FALSE(RawConnection(url(), {}, SSL_VERIFY_PEER).has_connected());
  EXPECT_TRUE(relay->logs("the TLS handshake has failed"));
}

TEST_F(RelayGuards, AUserMayHaveManySessionsButNotAnothersSession) {
  start();
  RawSession first{url(), Relayed::login()};
  const RawSession second{url(), Relayed::login()};
  RawSession other{url(), {"cn2", "second-secret"}};
  other.id = first.id;
  EXPECT_TRUE(mentions(other.ask(protocol::renew_session()), "InvalidSessionID"));
  other.ask(protocol::end_session());
  EXPECT_TRUE(mentions(first.ask(protocol::renew_session()), "renewSessionResult"));
}

TEST_F(RelayGuards, ClientCertificatesLogIn) {
  const mock::Certificate known = mock::make_certificate("cn9");
  start({.client_ca = scratch.file("ca", known.certificate_pem)});
  const auto open_with = [&](const std::filesystem::path& cert) {
    return Session::open({.server = url(), .tls = {.insecure = true, .cert = cert}});
  };
  EXPECT_FALSE(open_with({}));
  EXPECT_FALSE(open_with(scratch.file("stranger", pem_of(mock::make_certificate("cn9")))));
  EXPECT_TRUE(relay->comes_to([](const RelayStatus& now) { return now.refusals == 2; }));
  Session session = open_with(scratch.file("known", pem_of(known))).value();
  ASSERT_TRUE(session.subscribe("root", {}));
  EXPECT_EQ(relay->server.status().subscribers.at(0).user, "cn9");
}

TEST_F(RelayGuards, FilesAreReadAgainAndABrokenOneChangesNothing) {
  const mock::Certificate first = mock::make_certificate("first");
  const mock::Certificate second = mock::make_certificate("second");
  start({.cert = scratch.file("cert", first.certificate_pem),
         .key = scratch.file("key", first.key_pem),
         .users = scratch.file("users", "cn1:first-secret\ncn2:x")});
  ASSERT_EQ(relay->server.status().pin, first.pin);
  WatchedClient subscriber{relay->downstream()};
  ASSERT_TRUE(subscriber.comes_to_hold(items));

  std::ignore = scratch.file("cert", second.certificate_pem);
  std::ignore = scratch.file("users", "cn1");
  ASSERT_TRUE(relay->logs("the key is not that certificate's") && relay->logs("line 1 is not USER:PASSWORD"));
  EXPECT_TRUE(Session::open({url(), "cn2", "x", {.pins = {first.pin}}}));

  std::ignore = scratch.file("key", second.key_pem);
  std::ignore = scratch.file("users", "\xEF\xBB\xBF# remark\r\n cn1 : first-secret \r\ncn3:a:b\r\n");
  EXPECT_TRUE(eventually([&] { return bool{Session::open({url(), "cn3", "a:b", {.pins = {second.pin}}})}; }));
  EXPECT_FALSE(relay->open({"cn2", "x"}));
  items.push_back(property("config-root:root", "note"));
  upstream.publish({&items.back(), 1});
  EXPECT_TRUE(subscriber.comes_to_hold(items));
  EXPECT_EQ(subscriber->status().counters.sessions_opened, 1U);
}

TEST_F(RelayGuards, AUserWhoIsRemovedIsThrownOutEvenIfNoOtherIsLeft) {
  start({.users = scratch.file("users", "cn1:first-secret\n")});
  RawSession session{url(), Relayed::login()};
  session.subscribe();
  session.poll();
  session.send_poll();
  std::ignore = scratch.file("users", "# cn1:first-secret\n");
  ASSERT_TRUE(relay->comes_to([](const RelayStatus& now) { return now.connections == 0; }));
  EXPECT_EQ(relay->open().error().cause, Cause::unauthorized);
}

TEST_F(RelayGuards, SessionsAndSubscriptionsAreLimited) {
  start({.max_sessions = 1});
  Session only = relay->open().value();
  EXPECT_TRUE(mentions(relay->open().error().message, "max-sessions"));
  for (int number = 0; number < 16; ++number) ASSERT_TRUE(only.subscribe(std::to_string(number), {}));
  EXPECT_TRUE(mentions(only.subscribe("more", {}).error().message, "may have 16 subscriptions"));
  ASSERT_TRUE(only.end());
  EXPECT_TRUE(relay->open());
}

TEST_F(RelayGuards, StrangersMakeWayAtTheLimitAndClientsDoNot) {
  start({.max_connections = 2});
  RawConnection stranger{url()};
  const RawConnection another{url()};
  RawSession client{url(), Relayed::login()};
  client.subscribe();
  EXPECT_TRUE(mentions(client.poll(), "searchResult"));
  EXPECT_EQ(stranger.receive(), "");

  RawConnection one_more{url()};
  one_more.post(protocol::new_session(protocol::Extension::none).to_xml({}), Relayed::login());
  const std::string answer = one_more.receive();
  EXPECT_TRUE(answer.starts_with("HTTP/1.1 503") && mentions(answer, "max-connections")) << answer;
  EXPECT_TRUE(mentions(client.ask(protocol::renew_session()), "renewSessionResult"));
  EXPECT_EQ(relay->server.status().refusals, 3U);
}

TEST_F(RelayGuards, RequestsThatAreTooLargeOrNoPostAreTurnedAway) {
  start({.max_request_size = 1000});
  const auto status_for = [&](const std::string& request) {
    RawConnection connection{url()};
    connection.send(request);
    return connection.receive().substr(0, 12);
  };
  EXPECT_EQ(status_for("POST / HTTP/1.1\r\nContent-Length: 1001\r\n\r\n"), "HTTP/1.1 413");
  EXPECT_TRUE(relay->logs("a request may have 1000 bytes"));
  EXPECT_EQ(status_for("GET / HTTP/1.1\r\n\r\n"), "HTTP/1.1 405");
  RawConnection endless{url()};
  endless.send("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1;" + std::string(200'000, 'x'));
  EXPECT_TRUE(relay->comes_to([](const RelayStatus& now) { return now.connections == 0; }));
}

TEST_F(RelayGuards, ResultsOverAClientsOwnLimitsAreRefused) {
  start();
  RawSession session{url(), Relayed::login()};
  protocol::Request search = protocol::search({});
  search.attributes = R"( max-depth="9" max-size="1000")";
  EXPECT_TRUE(mentions(session.ask(search), "SearchResultsTooBig"));
  session.id = session_id_in(session.ask({"newSession", "", R"( max-poll-result-size="1000")"}));
  session.subscribe();
  EXPECT_TRUE(mentions(session.poll(), "PollResultsTooBig"));
  EXPECT_TRUE(mentions(session.poll(), "InvalidSessionID"));
}

TEST_F(RelayGuards, ASecondPollEndsTheSession) {
  start();
  RawSession session{url(), Relayed::login()};
  session.subscribe();
  session.poll();
  session.send_poll();
  ASSERT_TRUE(relay->comes_to([](const RelayStatus& now) { return now.subscribers.at(0).is_polling; }));
  EXPECT_TRUE(mentions(session.ask(protocol::poll()), "InvalidSessionID"));
  EXPECT_TRUE(mentions(session.polls.receive(), "endSessionResult"));
}

TEST_F(RelayGuards, ResultsThatAreLostWithTheirConnectionEndTheSession) {
  RawSession session{start().server.url(), Relayed::login()};
  session.subscribe();
  session.poll();
  session.send_poll();
  ASSERT_TRUE(relay->comes_to([](const RelayStatus& now) { return now.subscribers.at(0).is_polling; }));
  upstream.publish(Items{property("config-root:root", "note", "never read")});
  ASSERT_TRUE(relay->comes_to([](const RelayStatus& now) { return !now.subscribers.at(0).is_polling; }));

  session.polls = RawConnection{url()};
  ASSERT_TRUE(relay->logs("the connection of its poll is closed"));
  EXPECT_TRUE(mentions(session.poll(), "InvalidSessionID"));
}

TEST_F(RelayGuards, AClientMayUseANewConnectionForEachPoll) {
  RawSession session{start().server.url(), Relayed::login()};
  session.subscribe();
  session.poll();
  for (const std::string note : {"first", "second", "third"}) {
    ASSERT_TRUE(relay->comes_to([](const RelayStatus& now) { return !now.subscribers.at(0).is_polling; }));
    session.polls = RawConnection{url()};
    upstream.publish(Items{property("config-root:root", "note", note)});
    EXPECT_TRUE(mentions(session.poll(), ">" + note + "<"));
  }
}

// contrail-control leaves its first connection idle for ever, and never renews its session.
TEST_F(RelayGuards, WhatIsIdleIsDroppedButNotASessionThatPolls) {
  start({.idle_timeout = 3s});
  RawSession polling{url(), Relayed::login()};
  polling.subscribe();
  polling.poll();
  polling.send_poll();
  RawSession idle{url(), Relayed::login()};
  idle.subscribe();
  ASSERT_TRUE(relay->logs("it was idle for 3 s"));
  EXPECT_EQ(idle.commands.receive(), "");
  EXPECT_EQ(idle.polls.receive(), "");

  upstream.publish(Items{property("config-root:root", "note", "late")});
  EXPECT_TRUE(mentions(polling.polls.receive(), "late"));
  EXPECT_TRUE(mentions(polling.ask(protocol::renew_session()), "renewSessionResult"));
}

TEST_F(RelayGuards, OneThatStopsReadingDelaysNoOneAndGetsMergedChangesLater) {
  start();
  publish_much();
  RawSession stuck{url(), Relayed::login()};
  stuck.subscribe();
  stuck.send_poll();
  ASSERT_TRUE(relay->comes_to([](const RelayStatus& now) { return now.subscribers.at(0).unsent_bytes > 0; }));

  Session prompt = relay->open().value();
  ASSERT_TRUE(prompt.subscribe("notes", {.report = {{"note"}}}));
  Items note;
  for (int edit = 1; edit <= 50; ++edit) {
    note = {property("config-root:root", "note", std::to_string(edit))};
    upstream.publish(note);
    ASSERT_TRUE(eventually([&] { return items_in(prompt.poll(patience).value()) == note; }));
  }
  const SubscriberStatus behind = relay->server.status().subscribers.at(0);
  EXPECT_GT(behind.unsent_bytes, 0U);
  EXPECT_GT(behind.lag, 0ms);
  EXPECT_EQ(behind.backlog, items.size() + 1);

  EXPECT_EQ(items_in(read_reply(body_of(stuck.polls.receive())).entries), sorted(items));
  EXPECT_TRUE(relay->comes_to([](const RelayStatus& now) { return now.subscribers.at(0).backlog == 50; }));
  EXPECT_EQ(items_in(read_reply(body_of(stuck.poll())).entries), note);
  EXPECT_TRUE(relay->comes_to([](const RelayStatus& now) { return now.subscribers.at(0).lag == 0ms; }));
}

TEST_F(RelayGuards, OneThatNeverReadsIsDroppedWithTheStateThatItPinned) {
  start({.idle_timeout = 3s});
  publish_much();
  RawSession stuck{url(), Relayed::login()};
  stuck.subscribe();
  stuck.send_poll();
  ASSERT_TRUE(relay->comes_to([](const RelayStatus& now) { return now.subscribers.at(0).unsent_bytes > 0; }));
  upstream.remove({&items.back(), 1});
  ASSERT_TRUE(relay->logs("has not read its reply for 3 s"));
  EXPECT_TRUE(relay->comes_to([](const RelayStatus& now) { return now.sessions == 0; }));
  EXPECT_TRUE(eventually([&] { return relay->client->graph().pinned_memory() == 0; }));
}

}  // namespace
}  // namespace ifmap_v1::test::relay_guards
