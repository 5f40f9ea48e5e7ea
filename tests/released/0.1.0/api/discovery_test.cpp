// A program's use of discovery and elections in release 0.1.0.
#include <gtest/gtest.h>

#include "ifmap/client.hpp"
#include "ifmap/discovery/contrail.hpp"
#include "ifmap/discovery/registration.hpp"
#include "ifmap/discovery/source.hpp"
#include "ifmap/mock/server.hpp"
#include "ifmap/zookeeper.hpp"

namespace ifmap::release_0_1_0::discovering {
namespace {

using namespace std::chrono_literals;

// A new pure virtual function in either base would break such classes.
class OwnSource : public discovery::Source {
 public:
  explicit OwnSource(const std::string& url) : list_{discovery::static_list({url})} {}
  void start(Listener listener) override { list_->start(std::move(listener)); }
  void refresh() override { list_->refresh(); }
  void stop() override { list_->stop(); }

 private:
  std::shared_ptr<discovery::Source> list_;
};

struct OwnRegistration : discovery::Registration {
  void set_up() override { problem.clear(); }
  void set_down(std::string reason) override { problem = std::move(reason); }
  std::string problem;
};

void go_up_and_down(const std::unique_ptr<discovery::Registration>& registration) {
  registration->set_up();
  registration->set_down("draining");
}

/// A stopped mock keeps its port, so it stands for a service that is down.
std::string address_of_stopped(mock::Server& server) {
  server.stop();
  const discovery::Endpoint endpoint = discovery::parse_server(server.url());
  return endpoint.host + ":" + std::to_string(endpoint.port);
}

TEST(Released010Discovery, Fields) {
  const auto on_report = [](std::string_view) {};
  const discovery::Server server{"a", 1};
  EXPECT_TRUE(server.url == "a" && server.registration == 1 && server != discovery::Server{});
  const discovery::Listing listing{{server}, true};
  EXPECT_TRUE(listing.servers.size() == 1 && listing.ordered && listing != discovery::Listing{});
  const discovery::Source::Listener listener{[](const discovery::Listing&) {}, [](const std::string&) {}};
  EXPECT_TRUE(listener.on_listing && listener.on_problem);
  const discovery::Endpoint endpoint{"a", "b", 1};
  EXPECT_TRUE(endpoint.url == "a" && endpoint.host == "b" && endpoint.port == 1);
  const discovery::Instance one{"a", "b", "c", 1, on_report};
  EXPECT_TRUE(one.service == "a" && one.id == "b" && one.address == "c" && one.port == 1 && one.on_report);
  const discovery::ContrailOptions contrail{"a", {"b"}, "c", 2s, 3s};
  EXPECT_TRUE(contrail.url == "a" && contrail.tls.ca == "b" && contrail.client_type == "c" &&
              contrail.retry_delay == 2s && contrail.heartbeat == 3s);
  const zookeeper::Options ensemble{"a", "b", 1s};
  EXPECT_TRUE(ensemble.address == "a" && ensemble.digest == "b" && ensemble.session_timeout == 1s);
  const zookeeper::Candidate candidate{"a", "b", [](std::optional<std::uint64_t>) {}, on_report};
  EXPECT_TRUE(candidate.seat == "a" && candidate.name == "b" && candidate.on_leadership &&
              candidate.on_report);
}

TEST(Released010Discovery, TakesClassesOfTheProgramsOwn) {
  mock::Server server;
  server.publish(std::vector<db::Item>{{config_root(), {{"domain", "a"}}, contrail_metadata("has")}});
  server.mark();
  Client client{{.discovery = std::make_shared<OwnSource>(server.url()),
                 .user = "reader",
                 .tls = {.pins = {server.certificate().pin}}}};
  client.start();
  EXPECT_TRUE(client.wait_until_synced(60s));
  go_up_and_down(std::make_unique<OwnRegistration>());
}

TEST(Released010Discovery, ContrailNeedNotBeUp) {
  mock::Server down;
  const discovery::ContrailOptions options{"http://" + address_of_stopped(down)};
  EXPECT_TRUE(discovery::contrail_source(options) && discovery::contrail_source(options, "other"));
  go_up_and_down(discovery::contrail_registration(options, {"xmpp-server", "a", "127.0.0.1", 5269}));
}

TEST(Released010Discovery, ZooKeeperNeedNotBeUp) {
  mock::Server down;
  const zookeeper::Options options{address_of_stopped(down) + "/services"};
  EXPECT_TRUE(zookeeper::source(options) && zookeeper::source(options, "other"));
  go_up_and_down(zookeeper::registration(options, {"xmpp-server", "a", "127.0.0.1", 5269}));
  zookeeper::Election election{options, {"switch"}};
  election.stand();
  election.resign();
}

}  // namespace
}  // namespace ifmap::release_0_1_0::discovering
