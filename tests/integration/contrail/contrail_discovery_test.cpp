#include <future>
#include <thread>

#include <boost/json/parse.hpp>

#include "base/http/server.hpp"
#include "ifmap/discovery/contrail.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"
#include "tests/support/replies.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/watched_client.hpp"

namespace ifmap_v1::test {
namespace {

/// A mock of Contrail's discovery service: it records each request, and answers as it is told.
class DiscoveryService {
 public:
  using Requests = std::vector<http::Request>;

  explicit DiscoveryService(std::optional<http::Identity> identity = {})
      : server_{loop_,
                {.identity = std::move(identity),
                 .on_request = [this](const std::shared_ptr<http::Peer>& peer, const http::Request& request) {
                   if (const std::string answer = answer_.get(); !answer.empty()) peer->write(answer, {});
                   requests_.change([&](Requests& all) { all.push_back(request); });
                 }}} {
    answer("{}");
  }
  DiscoveryService(const DiscoveryService&) = delete;
  DiscoveryService& operator=(const DiscoveryService&) = delete;
  ~DiscoveryService() { loop_.quit(); }

  void answer(const std::string& body, const std::string& status = "200 OK") {
    answer_.set("HTTP/1.1 " + status + "\r\nContent-Length: " + std::to_string(body.size()) + "\r\n\r\n" +
                body);
  }

  void fall_silent() { answer_.set({}); }

  /// The port is a string, as it mostly is, in all but the first entry.
  void list(std::initializer_list<const mock::Server*> servers, int ttl = 1800) {
    std::string entries = R"({"ip-address": "not an address", "port": 8443})";
    for (const mock::Server* server : servers) {
      const std::string port = std::to_string(port_of(*server));
      entries += R"(, {"ip-address": "127.0.0.1", "port": )" +
                 (server == *servers.begin() ? port : '"' + port + '"') + "}";
    }
    answer(R"({"ttl": )" + std::to_string(ttl) + R"(, "IfmapServer": [)" + entries + "]}");
  }

  [[nodiscard]] discovery::ContrailOptions options() const {
    return {.url = server_.url().to_string(), .retry_delay = 10ms, .heartbeat = 10ms};
  }
  Observed<Requests>& requests() { return requests_; }

  [[nodiscard]] bool is_asked_again(std::size_t times) {
    return requests_.becomes(
        [wanted = requests_.get().size() + times](const Requests& all) { return all.size() >= wanted; });
  }

 private:
  Observed<std::string> answer_;
  Observed<Requests> requests_;
  http::Loop loop_;
  http::Server server_;
  std::jthread thread_{[this] { loop_.run(); }};
};

TEST(ContrailDiscovery, AsksForAllInstancesOverHttps) {
  const http::Identity identity = http::make_identity("discovery");
  DiscoveryService service{identity};
  mock::Server a;
  fill(a, mock::generate(100));
  service.list({&a});
  discovery::ContrailOptions options = service.options();
  options.tls.pins = {identity.fingerprint};
  WatchedClient client{discovering(discovery::contrail_source(options), options_for({&a}))};
  ASSERT_TRUE(client.reaches(State::synced, a));

  ASSERT_TRUE(service.requests().becomes([](const auto& all) { return !all.empty(); }));
  const http::Request request = service.requests().get().at(0);
  const boost::json::value body = boost::json::parse(request.body);
  EXPECT_EQ(request.method + " " + request.target, "POST /subscribe");
  EXPECT_EQ(request.header("Content-Type"), "application/json");
  EXPECT_TRUE(body.at("service") == "IfmapServer" && body.at("instances") == 0 &&
              body.at("client-type") == "contrail-control");
  EXPECT_TRUE(body.at("client").as_string().ends_with(":contrail-control"));
  EXPECT_TRUE(body.at("remote-addr") == "127.0.0.1");
  EXPECT_EQ(request.header("Accept-Encoding"), "identity");
}

TEST(ContrailDiscovery, GivesTheStandbyItsServer) {
  DiscoveryService service;
  mock::Server a;
  mock::Server b;
  for (mock::Server* each : {&a, &b}) fill(*each, mock::generate(100));
  service.list({&a, &b});
  ClientOptions options = discovering(discovery::contrail_source(service.options()), options_for({&a, &b}));
  options.standby = true;
  WatchedClient client{options};
  ASSERT_TRUE(client.logs("standing by"));
  const bool is_on_a = client->status().server == a.url();
  (is_on_a ? a : b).stop();
  ASSERT_TRUE(client.reaches(State::synced, is_on_a ? b : a));
  EXPECT_EQ(a.counters().subscriptions + b.counters().subscriptions, 2U);
}

TEST(ContrailDiscovery, ItsTimeLimitCanBeSetAndIsNamed) {
  DiscoveryService service;
  service.fall_silent();
  discovery::ContrailOptions options = service.options();
  options.timeout = 250ms;
  WatchedClient client{discovering(discovery::contrail_source(options), {})};
  EXPECT_TRUE(client.logs("no reply for 0.25 s; if it is only slow, raise --discovery-timeout"));
}

/// Contrail's certificates name hosts, and its discovery service lists addresses.
TEST(ContrailDiscovery, TheCommandTrustsAWholeStoreOnlyIfToldToAndKeepsOffTheDaemonsId) {
  mock::Server unnamed{{.address = "127.0.0.2"}};
  fill(unnamed, mock::generate(100));
  DiscoveryService service;
  service.answer(R"({"IfmapServer": [{"ip-address": "127.0.0.2", "port": )" +
                 std::to_string(port_of(unnamed)) + "}]}");
  const Scratch store;
  std::filesystem::create_directory(store.path() / "certs");
  std::ignore = store.file("certs/ca.pem", unnamed.certificate().certificate_pem);
  const std::string config =
      store.file("control.conf", "[IFMAP]\ncerts_store=" + store.path().string() + "\n[DISCOVERY]\nport=" +
                                     std::to_string(http::parse_url(service.options().url).port));
  const auto dump = [&](std::vector<std::string> options) {
    options.insert(options.begin(), {"env", "IFMAP_PASSWORD=x", command_path(), "dump", "--config", config,
                                     "--user", "reader", "--format", "count"});
    Process{options, store.path() / "output"}.end(0);
    return file_text(store.path() / "output");
  };
  EXPECT_PRED2(mentions, dump({}), "accept the risk with --any-server-name");
  EXPECT_EQ(unnamed.counters().logins, 0U);
  EXPECT_PRED2(mentions, dump({"--any-server-name"}), "53 links");
  EXPECT_PRED2(mentions, dump({"--pin", unnamed.certificate().pin}), "53 links");
  EXPECT_PRED2(mentions, dump({"--server-name", "cfg1"}), "not for cfg1");
  EXPECT_PRED2(mentions, dump({"--server", unnamed.url()}), "IP address mismatch");

  const boost::json::value body = boost::json::parse(service.requests().get().at(0).body);
  EXPECT_TRUE(body.at("client").as_string().ends_with(":ifmap") && body.at("client-type") == "ifmap");
}

TEST(ContrailDiscovery, ABadAnswerKeepsTheSessionAndTheLastListAndIsSoonAskedAgain) {
  DiscoveryService service;
  mock::Server a;
  mock::Server b;
  fill(a, mock::generate(100));
  b.stop();
  service.list({&a, &b}, 1);
  WatchedClient client{discovering(discovery::contrail_source(service.options()), options_for({&a, &b}))};
  ASSERT_TRUE(client.reaches(State::synced, a));

  for (const auto& [body, status, complaint] :
       {std::tuple{R"({"ttl": 1800, "IfmapServer": []})", "200 OK", "lists no IfmapServer"},
        {"<html>Error</html>", "503 Service Unavailable", "HTTP 503"},
        {"[junk", "200 OK", "not a JSON object"}}) {
    service.answer(body, status);
    EXPECT_TRUE(client.logs(complaint));
    EXPECT_TRUE(service.is_asked_again(2));
  }
  EXPECT_EQ(a.counters().subscriptions, 1U);
  EXPECT_EQ(client->status().state, State::synced);
  b.start();
  fill(b, mock::generate(100));
  a.stop();
  EXPECT_TRUE(client.reaches(State::synced, b));
}

TEST(ContrailDiscovery, IsAskedBeforeTheTtlWhenEveryListedServerFails) {
  DiscoveryService service;
  mock::Server a;
  mock::Server b;
  fill(a, mock::generate(100));
  fill(b, mock::generate(100));
  service.list({&a});
  WatchedClient client{discovering(discovery::contrail_source(service.options()), options_for({&a, &b}))};
  ASSERT_TRUE(client.reaches(State::synced, a));
  a.stop();
  ASSERT_TRUE(service.is_asked_again(2));
  service.list({&a, &b});
  EXPECT_TRUE(client.reaches(State::synced, b));
}

TEST(ContrailDiscovery, AServerThatIsNoLongerListedIsLeft) {
  DiscoveryService service;
  mock::Server a;
  mock::Server b;
  fill(a, mock::generate(100));
  fill(b, mock::generate(100));
  service.list({&a}, 1);
  WatchedClient client{discovering(discovery::contrail_source(service.options()), options_for({&a, &b}))};
  ASSERT_TRUE(client.reaches(State::synced, a));
  service.list({&b});
  EXPECT_TRUE(client.reaches(State::synced, b));
  EXPECT_EQ(client.committed(), (db::Difference{.added = 100}));
}

TEST(ContrailDiscovery, TheCommandUsesIt) {
  DiscoveryService service;
  mock::Server a;
  fill(a, mock::generate(100));
  service.list({&a});
  Process watch{{"env", "IFMAP_PASSWORD=x", "sh", "-c", "exec \"$@\" > /dev/null", "-", command_path(),
                 "watch", "--user", "watcher", "--pin", a.certificate().pin, "--discovery",
                 service.options().url}};
  EXPECT_TRUE(a.wait_until([](const mock::Counters& now) { return now.idle_polls == 1; }, patience));
  EXPECT_EQ(watch.end(SIGINT), 0);
}

TEST(ContrailDiscovery, ARegistrationIsDownUntilEndOfRibAndOutlastsABlockedConsumer) {
  DiscoveryService service;
  const auto last_is = [&](const char* state, const char* reason) {
    return service.requests().becomes([&](const DiscoveryService::Requests& all) {
      return !all.empty() && all.back().target == "/publish/control-1" &&
             all.back().body ==
                 std::string{
                     R"({"xmpp-server":{"ip-address":"192.0.2.5","port":"5269"},"service-type":"xmpp-server",)"} +
                     R"("oper-state":")" + state + R"(","oper-state-reason":")" + reason +
                     R"(","remote-addr":"127.0.0.1"})";
    });
  };
  Observed<std::string> problem;
  const auto registration = discovery::contrail_registration(
      service.options(), {"xmpp-server", "control-1", "192.0.2.5", 5269,
                          [&](std::string_view text) { problem.set(std::string{text}); }});
  EXPECT_TRUE(last_is("down", "starting"));

  mock::Server a;
  fill(a, mock::generate(100));
  std::promise<void> unblock;
  ClientOptions options = options_for({&a});
  options.on_state = [&, blocked = unblock.get_future().share()](const Status& status) {
    if (status.state != State::synced) return;
    registration->set_up();
    blocked.wait();
  };
  Client client{options};
  client.start();
  EXPECT_TRUE(last_is("up", "OK"));
  service.answer("<html>Error</html>", "500 Error");
  EXPECT_TRUE(problem.becomes([](const std::string& text) { return mentions(text, "HTTP 500"); }));
  service.answer("{}");
  EXPECT_TRUE(problem.becomes([](const std::string& text) { return text.empty(); }));
  EXPECT_TRUE(service.is_asked_again(5));
  unblock.set_value();
  registration->set_down("maintenance");
  EXPECT_TRUE(last_is("down", "maintenance"));
}

}  // namespace
}  // namespace ifmap_v1::test
