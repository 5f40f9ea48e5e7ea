#include <random>
#include <set>

#include <boost/json/parse.hpp>

#include "discovery/zookeeper/src/keeper.hpp"
#include "tests/support/fake_dns.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/replies.hpp"
#include "tests/support/three_servers.hpp"
#include "tests/support/zookeeper_server.hpp"

namespace ifmap_v1::test {
namespace {

using discovery::Listing;

/// What a source has said last.
class Heard {
 public:
  explicit Heard(const zookeeper::Options& options) : source_{zookeeper::source(options)} {
    source_->start(
        {[this](const Listing& listing) { last_.set({listing, {}}); },
         [this](const std::string& problem) { last_.change([&](Last& last) { last.problem = problem; }); }});
  }
  Heard(const Heard&) = delete;
  Heard& operator=(const Heard&) = delete;
  ~Heard() { source_->stop(); }

  [[nodiscard]] bool lists(const std::set<std::string>& urls, std::string_view problem = {}) {
    return last_.becomes([&](const Last& last) {
      std::set<std::string> listed;
      for (const discovery::Server& server : last.listing.servers) listed.insert(server.url);
      return listed == urls && (problem.empty() ? last.problem.empty() : mentions(last.problem, problem));
    });
  }

  [[nodiscard]] bool complains(std::string_view problem) {
    return last_.becomes([&](const Last& last) { return mentions(last.problem, problem); });
  }

  std::uint64_t registration() { return last_.get().listing.servers.at(0).registration; }

 private:
  struct Last {
    Listing listing;
    std::string problem;
  };
  Observed<Last> last_;
  std::shared_ptr<discovery::Source> source_;
};

/// Does one thing through the C client, as another tool would.
void as_another_tool(const ZooKeeperServer& server, const std::function<void(zhandle_t*)>& work) {
  const auto done = std::make_shared<Observed<bool>>();
  const auto pass = [done, &work](zhandle_t* handle) {
    if (!done->get()) work(handle);
    done->set(true);
  };
  const zookeeper::Keeper keeper{server.options(), {pass, [](const std::string&) {}}};
  ASSERT_TRUE(done->becomes(std::identity{}));
}

void create(zhandle_t* handle, const std::string& path, const std::string& data) {
  EXPECT_EQ(zoo_create(handle, path.c_str(), data.data(), static_cast<int>(data.size()), &ZOO_OPEN_ACL_UNSAFE,
                       0, nullptr, 0),
            ZOK);
}

std::unique_ptr<discovery::Registration> announce(const zookeeper::Options& options, std::uint16_t port) {
  auto registration =
      zookeeper::registration(options, {"IfmapServer", "cfg-" + std::to_string(port), "127.0.0.1", port});
  registration->set_up();
  return registration;
}

TEST(ZooKeeper, ReadsCuratorsLayoutAndPassesOverJunk) {
  ZooKeeperServer server;
  server.start();
  Heard heard{server.options()};
  ASSERT_TRUE(heard.complains("lists no usable server"));
  as_another_tool(server, [](zhandle_t* handle) {
    create(handle, "/services", "");
    create(handle, "/services/IfmapServer", "");
    create(handle, "/services/IfmapServer/both",
           R"({"address":"192.0.2.1","port":1,"sslPort":8443,"payload":null})");
    create(handle, "/services/IfmapServer/plain",
           R"({"address":"2001:db8::2","port":8444,"sslPort":null,"enabled":true})");
    create(handle, "/services/IfmapServer/hidden",
           R"({"address":"192.0.2.3","sslPort":8443,"enabled":false})");
    create(handle, "/services/IfmapServer/spring-up",
           R"({"address":"192.0.2.4","port":1,"payload":{"metadata":{"instance_status":"UP"}}})");
    create(handle, "/services/IfmapServer/spring-out",
           R"({"address":"192.0.2.5","port":1,"payload":{"metadata":{"instance_status":"OUT_OF_SERVICE"}}})");
    create(handle, "/services/IfmapServer/junk", "\x01 not JSON");
  });
  EXPECT_TRUE(heard.lists({"https://192.0.2.1:8443", "https://[2001:db8::2]:8444", "https://192.0.2.4:1"},
                          "ignoring /services/IfmapServer/junk"));
}

TEST(ZooKeeper, ARegistrationIsHiddenWhileDownAndWritableOnlyByItsOwner) {
  ZooKeeperServer server;
  server.start();
  zookeeper::Options owner = server.options();
  owner.digest = "registrar:secret";
  Heard heard{server.options()};
  auto first = announce(owner, 1);
  const auto second = announce(owner, 2);
  ASSERT_TRUE(heard.lists({"https://127.0.0.1:1", "https://127.0.0.1:2"}));
  second->set_down("no end-of-RIB yet");
  ASSERT_TRUE(heard.lists({"https://127.0.0.1:1"}));

  as_another_tool(server, [](zhandle_t* handle) {
    const char* path = "/services/IfmapServer/cfg-2";
    std::string data(1000, ' ');
    int length = 1000;
    ASSERT_EQ(zoo_get(handle, path, 0, data.data(), &length, nullptr), ZOK);
    boost::json::object entry = boost::json::parse(data).as_object();
    EXPECT_EQ(entry.erase("registrationTimeUTC"), 1U);
    EXPECT_TRUE(entry ==
                boost::json::parse(
                    R"({"name":"IfmapServer","id":"cfg-2","address":"127.0.0.1","port":null,"sslPort":2,
        "payload":null,"serviceType":"DYNAMIC","uriSpec":null,"enabled":false,"reason":"no end-of-RIB yet"})"));
    EXPECT_EQ(zoo_delete(handle, path, -1), ZNOAUTH);
  });

  Observed<std::string> problem;
  const auto stranger = zookeeper::registration(
      server.options(),
      {"IfmapServer", "x", "127.0.0.1", 3, [&](std::string_view text) { problem.set(std::string{text}); }});
  EXPECT_TRUE(problem.becomes([](const std::string& text) { return mentions(text, "not authenticated"); }));
  first.reset();
  EXPECT_TRUE(heard.complains("lists no usable server"));
}

TEST(ZooKeeper, AServerThatRegistersBecomesTheStandbyAndTakesOverFromOneThatLeaves) {
  ZooKeeperServer server;
  server.start();
  mock::Server a;
  mock::Server b;
  for (mock::Server* each : {&a, &b}) fill(*each, mock::generate(100));
  auto first = announce(server.options(), port_of(a));
  ClientOptions options = discovering(zookeeper::source(server.options()), options_for({&a, &b}));
  options.standby = true;
  WatchedClient client{options};
  ASSERT_TRUE(client.reaches(State::synced, a));
  const auto second = announce(server.options(), port_of(b));
  ASSERT_TRUE(client.logs(b.url() + ": standing by"));
  first.reset();
  ASSERT_TRUE(client.reaches(State::synced, b));
  EXPECT_EQ(b.counters().subscriptions, 1U);
}

TEST(ZooKeeper, StartsLateDropsTheSessionAndLosesItsDataWhileTheClientCarriesOn) {
  ZooKeeperServer server;
  mock::Server a;
  fill(a, mock::generate(100));
  const auto registration = announce(server.options(), port_of(a));
  Heard heard{server.options()};
  WatchedClient client{discovering(zookeeper::source(server.options()), options_for({&a}))};
  ASSERT_TRUE(client.logs("cannot reach it"));
  server.start();
  ASSERT_TRUE(client.reaches(State::synced, a));
  ASSERT_TRUE(heard.lists({a.url()}));

  for (const bool loses_data : {false, true}) {
    server.stop();
    ASSERT_TRUE(heard.complains("cannot reach it"));
    if (loses_data) server.lose_data();
    server.start();
    EXPECT_TRUE(heard.lists({a.url()}));
  }
  EXPECT_EQ(client->status().counters.sessions_opened, 1U);
}

TEST(ZooKeeper, TheRegisterCommandFollowsTheMarkerAndRecoversFromExpiry) {
  ZooKeeperServer server;
  server.start();
  mock::Server a;
  a.publish(mock::generate(100));
  Session marking = session_with(a);
  const auto other = announce(server.options(), 1);
  const std::set<std::string> without{"https://127.0.0.1:1"};
  const std::set<std::string> with{"https://127.0.0.1:1", a.url()};
  Heard heard{server.options()};
  Process command{{"env", "IFMAP_PASSWORD=x", command_path(), "register", a.url(), "--user", "registrar",
                   "--pin", a.certificate().pin, "--zookeeper", server.options().address, "--probe-interval",
                   "0.02"}};
  ASSERT_TRUE(a.wait_until([](const mock::Counters& now) { return now.searches > 5; }, patience));
  ASSERT_TRUE(heard.lists(without));

  const auto goes_and_returns = [&](const std::function<void()>& trouble, const std::function<void()>& cure) {
    ASSERT_TRUE(heard.lists(with));
    trouble();
    ASSERT_TRUE(heard.lists(without));
    cure();
  };
  marking.mark({}).check();
  goes_and_returns([&] { a.purge(); }, [&] { fill(a, mock::generate(100)); });
  goes_and_returns([&] { a.withdraw_marker(); }, [&] { a.mark(); });
  goes_and_returns([&] { a.restart(mock::generate(50)); }, [&] { fill(a, mock::generate(100)); });
  goes_and_returns([&] { command.send(SIGSTOP); }, [&] { command.send(SIGCONT); });
  goes_and_returns([&] { EXPECT_EQ(command.end(SIGTERM), 0); }, [] {});
}

TEST(ZooKeeper, RegisterKeepsItsDigestWhileThatFileIsEmpty) {
  ZooKeeperServer server;
  server.start();
  mock::Server a;
  const Scratch scratch;
  const Process command{{"env", "IFMAP_PASSWORD=x", command_path(), "register", a.url(), "--user",
                         "registrar", "--pin", a.certificate().pin, "--zookeeper", server.options().address,
                         "--probe-interval", "0.02", "--zookeeper-digest-file",
                         scratch.file("digest", "user:word")}};
  ASSERT_TRUE(a.wait_until([](const mock::Counters& now) { return now.searches > 0; }, patience));
  std::ignore = scratch.file("digest", "");
  fill(a, mock::generate(10));
  EXPECT_TRUE(Heard{server.options()}.lists({a.url()}));
}

TEST(ZooKeeper, RegisterTriesANewPasswordAtOnceAndStaysListed) {
  ZooKeeperServer server;
  server.start();
  mock::Server a{{.users = {{"registrar", "word"}}}};
  fill(a, mock::generate(10));
  const Scratch scratch;
  const Process command{{command_path(), "register", a.url(), "--user", "registrar", "--password-file",
                         scratch.file("password", "word"), "--pin", a.certificate().pin, "--zookeeper",
                         server.options().address, "--probe-interval", "0.02"},
                        scratch.path() / "log"};
  ASSERT_TRUE(Heard{server.options()}.lists({a.url()}));
  std::ignore = scratch.file("password", "wrod");
  EXPECT_TRUE(eventually([&] { return mentions(file_text(scratch.path() / "log"), "the new login fails"); }));
  EXPECT_FALSE(mentions(file_text(scratch.path() / "log"), "not listed"));
}

TEST(ZooKeeper, RegisteringAgainShowsInTheListing) {
  ZooKeeperServer server;
  server.start();
  Heard heard{server.options()};
  auto registration = announce(server.options(), 1);
  ASSERT_TRUE(heard.lists({"https://127.0.0.1:1"}));
  const std::uint64_t before = heard.registration();
  registration.reset();
  ASSERT_TRUE(heard.complains("lists no usable server"));
  registration = announce(server.options(), 1);
  ASSERT_TRUE(heard.lists({"https://127.0.0.1:1"}));
  EXPECT_GT(heard.registration(), before);
}

TEST(ZooKeeper, MembersMayHaveBlanksAroundThemAndOneMayNotResolve) {
  ZooKeeperServer server;
  server.start();
  const auto registration = announce(server.options(), 1);
  EXPECT_TRUE(Heard{server.options("nowhere.test:2181, 127.0.0.1")}.lists({"https://127.0.0.1:1"}));
  EXPECT_THROW(zookeeper::source(server.options("a b:2181,127.0.0.1")), std::invalid_argument);
}

TEST(ZooKeeper, IsReachedAtAnIpv6Address) {
  try {
    const mock::Server has_ipv6{{.address = "::1"}};
  } catch (const std::invalid_argument& error) {
    GTEST_SKIP() << error.what();
  }
  ZooKeeperServer server;
  server.start("::1");
  const auto registration = announce(server.options("[::1]"), 1);
  EXPECT_TRUE(Heard{server.options("[::1]")}.lists({"https://127.0.0.1:1"}));
}

TEST(ZooKeeper, ASessionOutlivesAFailureOfDns) {
  ZooKeeperServer server;
  server.start();
  set_dns("zk.test", {"127.0.0.1"});
  Heard heard{server.options()};
  const auto registration = announce(server.options("zk.test"), 1);
  ASSERT_TRUE(heard.lists({"https://127.0.0.1:1"}));
  const std::uint64_t before = heard.registration();
  set_dns("zk.test", {});

  // A session that falls silent later than that shows when ours would have expired.
  mock::Server other;
  fill(other, mock::generate(10));
  const Process witness{{"env", "IFMAP_PASSWORD=x", command_path(), "register", other.url(), "--user",
                         "registrar", "--insecure", "--zookeeper", server.options().address}};
  ASSERT_TRUE(heard.lists({"https://127.0.0.1:1", other.url()}));
  witness.send(SIGKILL);
  ASSERT_TRUE(heard.lists({"https://127.0.0.1:1"}));
  EXPECT_EQ(heard.registration(), before);
}

TEST(ZooKeeper, AnEnsembleThatHasMovedIsFound) {
  ZooKeeperServer server;
  server.start();
  set_dns("zk.test", {"127.0.0.1"});
  Heard heard{server.options("zk.test")};
  ASSERT_TRUE(heard.complains("lists no usable server"));
  server.stop();
  set_dns("zk.test", {"127.0.0.2"});
  server.start("127.0.0.2");
  const auto registration = announce(server.options("127.0.0.2"), 1);
  EXPECT_TRUE(heard.lists({"https://127.0.0.1:1"}));
}

TEST(ZooKeeper, TwoHundredKillsAndPartialRefillsUnderSteadyChangesDeleteNothingValid) {
  ZooKeeperServer ensemble;
  ensemble.start();
  churning::ThreeServers cluster;
  // Each is listed from the moment it is up, whatever it holds.
  std::array<std::unique_ptr<discovery::Registration>, 3> registrations;
  const auto register_again = [&](const std::string& url) {
    for (std::size_t index = 0; index < registrations.size(); ++index) {
      if (cluster.servers().at(index).url() != url) continue;
      registrations.at(index).reset();
      registrations.at(index) = announce(ensemble.options(), port_of(cluster.servers().at(index)));
    }
  };
  for (const mock::Server& server : cluster.servers()) register_again(server.url());
  churning::Auditor auditor;
  WatchedClient client{discovering(zookeeper::source(ensemble.options()), cluster.client_options())};
  const db::Feed feed =
      client->graph().subscribe({}, [&](const db::Changes& changes) { auditor.check(changes); });
  const auto catches_up = [&] {
    while (!cluster.has_a_whole_server()) cluster.publish_a_batch();
    return client.comes_to_hold(cluster.whole_graph());
  };

  std::mt19937 random{1};
  for (int kills = 0; kills < 200; ++kills) {
    const std::string source = client->status().server;
    const std::string victim = source.empty() || random() % 3 == 0 ? cluster.any_server() : source;
    cluster.publish_a_batch(victim);
    if (random() % 4 == 0) register_again(victim);
    // Otherwise the next kill finds the client in the middle of its recovery.
    if (random() % 3 != 0) {
      ASSERT_TRUE(catches_up()) << "after kill " << kills;
    }
  }
  EXPECT_TRUE(catches_up());
  client->graph().wait_for_callbacks();
  EXPECT_EQ(auditor.false_deletes, 0U);
  EXPECT_EQ(auditor.rollbacks, 0U);
  EXPECT_GT(client->status().counters.sessions_lost, 50U);
}

}  // namespace
}  // namespace ifmap_v1::test
