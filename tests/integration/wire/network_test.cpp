// What proxies and DNS do between a client and a healthy server.

#include <thread>

#include "base/http/server.hpp"
#include "ifmap/protocol/reply_reader.hpp"
#include "tests/support/fake_dns.hpp"
#include "tests/support/watched_client.hpp"

namespace ifmap_v1::test {
namespace {

TEST(Network, AnIdleConnectionThatIsClosedCostsNoDownload) {
  for (const mock::Dialect dialect :
       {mock::Dialect::stock, mock::Dialect::juniper, mock::Dialect::embedded}) {
    mock::Server a{{.dialect = dialect}};
    fill(a, mock::generate(100));
    ClientOptions options = options_for({&a});
    options.probe_interval = 20ms;
    WatchedClient client{options};
    ASSERT_TRUE(client.reaches(State::synced, a));
    for (int round = 0; round < 5; ++round) {
      a.close_idle_connections();
      ASSERT_TRUE(is_probed_again(a, 2));
    }
    // The same, just as a probe sets out.
    a.inject({.kind = mock::Fault::Kind::close, .operation = "renewSession", .times = 1});
    ASSERT_TRUE(is_probed_again(a, 2));
    EXPECT_EQ(a.counters().subscriptions, 1U);
  }
}

TEST(Network, APublishSurvivesAnIdleCloseButIsNeverSentTwice) {
  mock::Server a;
  Session session = session_with(a);
  const Items items{in_bag(property("config-root:root", "note"))};
  a.close_idle_connections();
  EXPECT_TRUE(session.publish(items));

  a.inject({.kind = mock::Fault::Kind::close, .operation = "publish", .times = 1});
  EXPECT_EQ(session.publish(items).error().cause, Cause::disconnected);
  EXPECT_EQ(session_with(a, "reader").search({}).value().size(), 1U);
}

TEST(Network, AnInterimReplyIsNeitherTheAnswerNorTheStartOfOne) {
  mock::Server a;
  fill(a, mock::generate(100));
  a.inject({mock::Fault::Kind::interim});
  WatchedClient client{impatient(options_for({&a}))};
  ASSERT_TRUE(client.reaches(State::synced, a));
  // The idle poll has had its "100 Continue", and outlasts the timeout.
  ASSERT_TRUE(is_probed_again(a, 40));
  a.publish(Items{property("config-root:root", "note")});
  ASSERT_TRUE(client.logs("committed 1 added"));
  EXPECT_EQ(client->status().counters.sessions_lost, 0U);
  EXPECT_FALSE(mentions(client.log(), "has been arriving"));
}

TEST(Network, ASilentFirstAddressGivesWayAndTheSessionStaysWithTheSecond) {
  for (const char* silent_at : {"handshake", "newSession"}) {
    mock::Server good;
    mock::Server silent{{.address = "127.0.0.2", .port = port_of(good)}};
    fill(good, mock::generate(100));
    silent.inject({mock::Fault::Kind::hang, silent_at});
    set_dns("cfg.test", {"127.0.0.2", "127.0.0.1"});
    ClientOptions options = impatient(options_for({&good, &silent}));
    options.servers = {"https://cfg.test:" + std::to_string(port_of(good))};
    WatchedClient client{options};
    ASSERT_TRUE(client.comes_to_hold(mock::generate(100))) << silent_at;

    const std::size_t calls = silent.counters().connections;
    good.close_idle_connections();
    ASSERT_TRUE(is_probed_again(good, 2));
    EXPECT_EQ(silent.counters().connections, calls);
    EXPECT_EQ(good.counters().subscriptions, 1U);
  }
}

TEST(Network, AClosedSecondAddressDoesNotHideWhatWentWrongWithTheFirst) {
  mock::Server silent;
  silent.inject({mock::Fault::Kind::hang, "newSession"});
  set_dns("cfg.test", {"127.0.0.1", "127.0.0.2"});
  const Result<Session> session =
      Session::open({.server = "https://cfg.test:" + std::to_string(port_of(silent)),
                     .user = "reader",
                     .tls = {.insecure = true},
                     .timeout = 1s});
  EXPECT_EQ(session.error().cause, Cause::timed_out);
}

TEST(Network, NorAClosedFirstAddressWhatWentWrongWithTheSecond) {
  set_dns("cfg.test", {"127.0.0.2", "127.0.0.1"});
  http::Loop loop;
  const http::Server without_tls{loop, {.on_request = [](const auto&, const http::Request&) {}}};
  const std::jthread serving{[&] { loop.run(); }};
  const Result<Session> session = Session::open(
      {.server = "https://cfg.test:" + std::to_string(without_tls.url().port), .tls = {.insecure = true}});
  loop.quit();
  EXPECT_PRED2(mentions, session.error().message, "TLS handshake");
}

TEST(Network, AFaultOfEitherSoapVersionGivesItsReason) {
  const auto error_in = [](const std::string& uri, const std::string& fault) {
    protocol::ReplyReader reader{protocol::Origin::server, [](std::span<const Entry>) {}};
    reader.feed("<s:Envelope xmlns:s='" + uri + "'><s:Body><s:Fault>" + fault +
                "</s:Fault></s:Body></s:Envelope>");
    return reader.finish().error().message;
  };
  EXPECT_EQ(
      error_in("http://www.w3.org/2003/05/soap-envelope", "<s:Reason><s:Text>no room</s:Text></s:Reason>"),
      "Fault: no room");
  EXPECT_EQ(error_in("http://schemas.xmlsoap.org/soap/envelope/",
                     "<faultcode>s:Server</faultcode><faultstring>no room</faultstring>"),
            "Fault: no room");
}

}  // namespace
}  // namespace ifmap_v1::test
