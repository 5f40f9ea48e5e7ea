// A program's use of the client in release 0.1.0.
#include "ifmap/client.hpp"

#include <algorithm>
#include <future>
#include <sstream>

#include <gtest/gtest.h>

#include "ifmap/contrail_config.hpp"
#include "ifmap/history.hpp"
#include "ifmap/introspection.hpp"
#include "ifmap/limits.hpp"
#include "ifmap/mock/generator.hpp"
#include "ifmap/mock/server.hpp"
#include "ifmap/options.hpp"
#include "ifmap/status.hpp"
#include "ifmap/tls.hpp"
#include "tests/released/numbered.hpp"

namespace ifmap::release_0_1_0::clients {
namespace {

using namespace std::chrono_literals;

static_assert(are_numbered_in_order(EndOfRib::marker, EndOfRib::quiet, EndOfRib::none));
static_assert(are_numbered_in_order(LogLevel::debug, LogLevel::info, LogLevel::warning, LogLevel::error));
static_assert(are_numbered_in_order(State::stopped, State::connecting, State::loading, State::waiting,
                                    State::held, State::synced));

TEST(Released010Client, FieldsOfOptions) {
  const Tls tls{"a", {"b"}, true, "c", "d"};
  EXPECT_TRUE(tls.ca == "a" && tls.pins.at(0) == "b" && tls.insecure && tls.cert == "c" && tls.key == "d");
  const Limits limits{1, 2, 3, 4, 5, 6};
  EXPECT_TRUE(limits.max_item_size == 1 && limits.max_nesting_depth == 2 && limits.max_bag_values == 3 &&
              limits.max_header_size == 4 && limits.max_reply_size == 5 && limits.max_stage_memory == 6);

  const auto source = discovery::static_list({"https://127.0.0.1:8443"});
  const db::NodeId root{"d", "e"};
  const auto on_state = [](const Status&) {};
  const auto on_log = [](LogLevel, std::string_view) {};
  const ClientOptions o{{"a"}, source, "b", "c",    tls, root, EndOfRib::none, 1s,    2s, 3.5, 4s, 5s, 6s,
                        7s,    8s,     9s,  limits, "f", 10s,  on_state,       on_log};
  EXPECT_TRUE(o.servers.at(0) == "a" && o.discovery == source && o.user == "b" && o.password == "c");
  EXPECT_TRUE(o.tls.insecure && o.root == root && o.end_of_rib == EndOfRib::none);
  EXPECT_TRUE(o.quiet_period == 1s && o.refill_period == 2s && o.max_delete_percent == 3.5 &&
              o.hold_time == 4s);
  EXPECT_TRUE(o.probe_interval == 5s && o.probe_timeout == 6s && o.setup_timeout == 7s);
  EXPECT_TRUE(o.retry_delay == 8s && o.max_retry_delay == 9s && o.limits.max_item_size == 1);
  EXPECT_TRUE(o.cache == "f" && o.cache_interval == 10s && o.on_state && o.on_log);

  const ContrailConfig config{o, {"a"}, {"b"}};
  EXPECT_TRUE(config.client.user == "b" && config.discovery.url == "a" && config.notes.at(0) == "b");
  const introspection::Options served{"a", "b"};
  EXPECT_TRUE(served.listen == "a" && served.release_token == "b");
  const introspection::Remote remote{"a", 1s};
  EXPECT_TRUE(remote.url == "a" && remote.timeout == 1s);
}

TEST(Released010Client, FieldsOfStatus) {
  const auto now = std::chrono::steady_clock::now();
  const Marker marker{"prod", 7};
  const Progress progress{1, 2, 3};
  EXPECT_TRUE(progress.bytes == 1 && progress.total_bytes == 2U && progress.items == 3);
  const Counters counters{1, 2, 3, {4}};
  EXPECT_TRUE(counters.sessions_opened == 1 && counters.sessions_lost == 2 && counters.commits == 3 &&
              counters.committed.added == 4);

  const SessionStatus one{"a", State::held, "b",      now, now + 1s, true,
                          "c", marker,      progress, 4,   {5},      {{"d", 6}}};
  EXPECT_TRUE(one.server == "a" && one.state == State::held && one.reason == "b" && one.since == now);
  EXPECT_TRUE(one.until == now + 1s && one.releasable && one.hold == "c" && one.marker == marker);
  EXPECT_TRUE(one.snapshot.bytes == 1 && one.items == 4 && one.pending.added == 5 &&
              one.deletes_by_type.at("d") == 6);

  const Status all{State::held, "a", "b", now, "c", true, now + 1s, marker, {one}, counters};
  EXPECT_TRUE(all.state == State::held && all.server == "a" && all.reason == "b" && all.since == now);
  EXPECT_TRUE(all.discovery_problem == "c" && all.cached && all.stale_since == now + 1s);
  EXPECT_TRUE(all.marker == marker && all.sessions.size() == 1 && all.counters.commits == 3);
  EXPECT_EQ(to_string(all.state), "held");
}

TEST(Released010Client, FieldsOfHistory) {
  const auto now = std::chrono::system_clock::now();
  const Transition step{now, State::held, "a", "b"};
  EXPECT_TRUE(step.at == now && step.state == State::held && step.server == "a" && step.reason == "b");
  const Loss loss{now, "a"};
  EXPECT_TRUE(loss.at == now && loss.cause == "a");
  const ServerHistory server{true, 1, 2, now, {loss}};
  EXPECT_TRUE(server.listed && server.sessions == 1 && server.losses == 2 && server.last_commit == now &&
              server.recent_losses.size() == 1);
  const History history{{step}, {{"a", server}}};
  EXPECT_TRUE(history.transitions.size() == 1 && history.servers.at("a").listed);
}

TEST(Released010Client, ReadsContrailsConfiguration) {
  const ContrailConfig config =
      read_contrail_config(IFMAP_RELEASED "/0.1.0/api/contrail-control.conf").value();
  const ClientOptions options = config.client_options();
  EXPECT_TRUE(options.servers.size() == 1 && options.user == "control" &&
              options.end_of_rib == EndOfRib::quiet);
}

TEST(Released010Client, SyncsHoldsAndIsReleased) {
  mock::Server server;
  server.publish(mock::generate(400));
  server.mark();
  std::promise<SessionStatus> hold;
  Client client{{.servers = {server.url()},
                 .user = "reader",
                 .tls = {.pins = {server.certificate().pin}},
                 .retry_delay = 10ms,
                 .on_state = [&, is_first = true](const Status& status) mutable {
                   if (status.state == State::held && std::exchange(is_first, false))
                     hold.set_value(status.sessions.at(0));
                 }}};
  client.start();
  ASSERT_TRUE(client.wait_until_synced(60s) && client.ever_synced());
  EXPECT_EQ(client.status().state, State::synced);
  EXPECT_TRUE(client.history().servers.contains(server.url()));
  client.local().add({config_root(), {}, contrail_metadata("note")});
  EXPECT_EQ(client.graph().read().counts().items(), 401U);

  server.restart(mock::generate(200));
  server.mark();
  std::future<SessionStatus> when_held = hold.get_future();
  ASSERT_EQ(when_held.wait_for(60s), std::future_status::ready);
  const SessionStatus held = when_held.get();
  EXPECT_EQ(client.pending_deletes(held.server, {.limit = 500})->size(), 200U);

  const introspection::Server inspector{client, {.release_token = "secret"}};
  const introspection::Remote remote{inspector.url()};
  EXPECT_TRUE(remote.status_json()->starts_with('{') && !remote.status_text()->empty());
  std::ostringstream deletes;
  EXPECT_TRUE(remote.write_deletes(deletes) && remote.write_deletes(deletes, held.server));
  EXPECT_EQ(std::ranges::count(deletes.str(), '\n'), 400);
  EXPECT_FALSE(remote.release("secret", held.server, 1));
  EXPECT_FALSE(remote.release("secret", held.server, 200, "another hold"));
  EXPECT_FALSE(client.release(held.server, 1));
  EXPECT_TRUE(client.release(held.server, 200, held.hold));
  client.stop();
  EXPECT_EQ(client.graph().read().counts().items(), 201U);
}

}  // namespace
}  // namespace ifmap::release_0_1_0::clients
