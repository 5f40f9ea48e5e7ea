// A test suite's use of the mock server in release 0.1.0.
#include <gtest/gtest.h>

#include "ifmap/mock/fault.hpp"
#include "ifmap/mock/generator.hpp"
#include "ifmap/mock/server.hpp"
#include "ifmap/session.hpp"
#include "tests/released/numbered.hpp"

namespace ifmap::release_0_1_0::mocks {
namespace {

using namespace std::chrono_literals;
using Kind = mock::Fault::Kind;

static_assert(are_numbered_in_order(mock::Dialect::stock, mock::Dialect::juniper, mock::Dialect::embedded));
static_assert(are_numbered_in_order(Kind::hang, Kind::hang_in_headers, Kind::hang_in_body, Kind::cut,
                                    Kind::delay, Kind::trickle, Kind::junk, Kind::html, Kind::broken_xml,
                                    Kind::wrong_reply, Kind::wrong_password));

Result<Session> log_in(const mock::Server& server) {
  return Session::open({server.url(), "reader", "any", {.pins = {server.certificate().pin}}});
}

TEST(Released010Mock, Fields) {
  const mock::Fault fault{Kind::cut, "a", 1, 2s};
  EXPECT_TRUE(fault.kind == Kind::cut && fault.operation == "a" && fault.times == 1U && fault.duration == 2s);
  const mock::Certificate made{"a", "b", "c"};
  EXPECT_TRUE(made.certificate_pem == "a" && made.key_pem == "b" && made.pin == "c");
  const mock::Options o{mock::Dialect::juniper, "a", 1, {{"b", "c"}}, "d", true, {"e", "f"}};
  EXPECT_TRUE(o.dialect == mock::Dialect::juniper && o.address == "a" && o.port == 1 &&
              o.users.at("b") == "c");
  EXPECT_TRUE(o.client_ca_pem == "d" && o.chunked_replies && o.root.type == "e");
  const mock::Counters c{1, 2, 3, 4, 5, 6, 7, 8};
  EXPECT_TRUE(c.connections == 1 && c.logins == 2 && c.subscriptions == 3 && c.searches == 4);
  EXPECT_TRUE(c.probes == 5 && c.faults == 6 && c.open_sessions == 7 && c.idle_polls == 8);
}

TEST(Released010Mock, ServesItems) {
  mock::Server server{{.chunked_replies = true}};
  Session session = log_in(server).value();
  const std::vector<db::Item> items = mock::generate(10, 2);
  server.publish(items);
  server.remove(std::span{items}.last(1));
  server.mark({"prod", 1});
  EXPECT_EQ(session.marker().value(), (Marker{"prod", 1}));
  server.withdraw_marker();
  EXPECT_EQ(session.search({})->size(), 9U);
  server.purge();
  EXPECT_TRUE(session.search({})->empty());
  server.refill(items, 10, 1ms);
  server.refill(items, 10, 1ms, Marker{});
  EXPECT_NE(mock::make_certificate("client").pin, server.certificate().pin);
}

TEST(Released010Mock, FailsOnDemand) {
  mock::Server server;
  server.inject({Kind::wrong_password});
  EXPECT_EQ(log_in(server).error().cause, Cause::unauthorized);
  EXPECT_TRUE(server.wait_until([](const mock::Counters& now) { return now.faults > 0; }, 60s));
  EXPECT_EQ(server.counters().faults, 1U);
  server.heal();
  server.stop();
  EXPECT_EQ(log_in(server).error().cause, Cause::unreachable);
  server.start();
  server.restart();
  server.restart(mock::generate(10));
  EXPECT_EQ(log_in(server)->search({})->size(), 10U);
  server.end_sessions();
  EXPECT_TRUE(server.wait_until([](const mock::Counters& now) { return now.open_sessions == 0; }, 60s));
}

}  // namespace
}  // namespace ifmap::release_0_1_0::mocks
