#include "ifmap/publisher.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/watched_client.hpp"

namespace ifmap_v1::test {
namespace {

/// The client starts on the old server. The new one takes it only with what the files hold by then.
class Rotation : public testing::Test {
 protected:
  void start(const mock::Options& for_old, const mock::Options& for_new,
             const std::function<void(ClientOptions&)>& set_files) {
    fill(old_server.emplace(for_old), mock::generate(10));
    fill(new_server.emplace(for_new), mock::generate(11));
    ClientOptions options = options_for({&*old_server, &*new_server});
    set_files(options);
    ASSERT_TRUE(client.emplace(options).reaches(State::synced, *old_server));
  }

  void write(const std::string& name, std::string_view text) const { std::ignore = scratch.file(name, text); }

  [[nodiscard]] testing::AssertionResult logs_in_again() {
    old_server->end_sessions();
    return client->reaches(State::synced, *old_server);
  }

  [[nodiscard]] testing::AssertionResult moves_to_the_new_server() {
    old_server->stop();
    return client->reaches(State::synced, *new_server);
  }

  Scratch scratch;
  std::optional<mock::Server> old_server;
  std::optional<mock::Server> new_server;
  std::optional<WatchedClient> client;
};

TEST_F(Rotation, OfThePassword) {
  start({.users = {{"control-node", "old-word"}}}, {.users = {{"control-node", "new-word"}}},
        [&](ClientOptions& options) { options.password_file = scratch.file("password", "old-word\n"); });
  write("password", "");
  EXPECT_TRUE(logs_in_again());
  EXPECT_TRUE(client->logs("is empty; what was read before stays in use"));

  write("password", "new-word\r\n");
  EXPECT_TRUE(moves_to_the_new_server());
  EXPECT_FALSE(mentions(client->log(), "-word"));
}

TEST_F(Rotation, OfTheAuthorities) {
  start({}, {}, [&](ClientOptions& options) {
    options.tls = {.ca = scratch.file("ca.pem", old_server->certificate().certificate_pem)};
  });
  const std::string& pem = new_server->certificate().certificate_pem;
  write("ca.pem", pem.substr(0, pem.size() / 2));
  EXPECT_TRUE(logs_in_again());
  EXPECT_TRUE(client->logs("what was read before stays in use"));

  write("ca.pem", pem);
  EXPECT_TRUE(moves_to_the_new_server());
}

TEST_F(Rotation, OfTheCertificateWaitsForItsKey) {
  const mock::Certificate old_one = mock::make_certificate("control-node");
  const mock::Certificate new_one = mock::make_certificate("control-node");
  start({.client_ca_pem = old_one.certificate_pem}, {.client_ca_pem = new_one.certificate_pem},
        [&](ClientOptions& options) {
          options.user = options.password = "";
          options.tls.cert = scratch.file("cert.pem", old_one.certificate_pem);
          options.tls.key = scratch.file("key.pem", old_one.key_pem);
        });
  write("cert.pem", new_one.certificate_pem);
  EXPECT_TRUE(logs_in_again());

  write("key.pem", new_one.key_pem);
  EXPECT_TRUE(moves_to_the_new_server());
}

TEST_F(Rotation, ToAuthoritiesThatDoNotFitShowsWhileTheSessionGoesOn) {
  start({}, {}, [&](ClientOptions& options) {
    options.tls = {.ca = scratch.file("ca.pem", old_server->certificate().certificate_pem)};
    options.probe_interval = 20ms;
  });
  write("ca.pem", new_server->certificate().certificate_pem);
  ASSERT_TRUE(
      eventually([&] { return mentions((*client)->status().login_problem, "untrusted certificate"); }));
  write("ca.pem", old_server->certificate().certificate_pem);
  ASSERT_TRUE(eventually([&] { return (*client)->status().login_problem.empty(); }));
  EXPECT_EQ(old_server->counters().logins, 1U);
}

TEST_F(Rotation, EndsWhenCredentialsAreSet) {
  start({.users = {{"control-node", "old-word"}}}, {.users = {{"control-node", "new-word"}}},
        [&](ClientOptions& options) { options.password_file = scratch.file("password", "old-word"); });
  (*client)->set_credentials("control-node", "new-word");
  EXPECT_TRUE(moves_to_the_new_server());
}

TEST_F(Rotation, OfThePublishersPassword) {
  const mock::Server server{{.users = {{"publisher", "new-word"}}}};
  Observed<std::string> log;
  Publisher publisher{
      {.servers = {server.url()},
       .user = "publisher",
       .tls = {.pins = {server.certificate().pin}},
       .probe_interval = 100ms,
       .on_log = [&](LogLevel, std::string_view line) { log.change([&](std::string& all) { all += line; }); },
       .password_file = scratch.file("password", "old-word")}};
  db::Graph graph;
  resync(graph, mock::generate(10));
  publisher.replace(graph, 1).check();
  ASSERT_TRUE(log.becomes([](const std::string& line) { return mentions(line, "401"); }));
  write("password", "new-word");
  EXPECT_TRUE(server.wait_until([](const mock::Counters& now) { return now.logins > 0; }, patience));
  ASSERT_TRUE(publisher.wait_until_published(patience));
  write("password", "new-wrod");
  EXPECT_TRUE(log.becomes([](const std::string& line) { return mentions(line, "the new login fails"); }));
}

}  // namespace
}  // namespace ifmap_v1::test
