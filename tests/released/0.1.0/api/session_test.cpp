// A publisher's use of release 0.1.0.
#include "ifmap/session.hpp"

#include <gtest/gtest.h>

#include "ifmap/entry.hpp"
#include "ifmap/marker.hpp"
#include "ifmap/mock/server.hpp"
#include "ifmap/names.hpp"
#include "ifmap/query.hpp"
#include "ifmap/result.hpp"
#include "tests/released/numbered.hpp"

namespace ifmap::release_0_1_0::sessions {
namespace {

using namespace std::chrono_literals;

static_assert(are_numbered_in_order(Lifetime::forever, Lifetime::session));
static_assert(are_numbered_in_order(EntryKind::found, EntryKind::updated, EntryKind::deleted,
                                    EntryKind::notified));
static_assert(are_numbered_in_order(Cause::bad_input, Cause::unreachable, Cause::untrusted,
                                    Cause::unauthorized, Cause::disconnected, Cause::timed_out,
                                    Cause::bad_reply, Cause::refused, Cause::not_confirmed));

TEST(Released010Session, Fields) {
  const Marker marker{"a", 1};
  EXPECT_TRUE(marker.database == "a" && marker.generation == 1U && marker != Marker{});
  const db::NodeId node{"a", "b"};
  const Entry entry{EntryKind::deleted, {node}, "c", "d", Timestamp{1us}};
  EXPECT_TRUE(entry.kind == EntryKind::deleted && entry.item.node == node && entry.subscription == "c" &&
              entry.publisher_id == "d" && entry.timestamp == Timestamp{1us} && entry != Entry{});
  const MetadataName name{"a", "b"};
  EXPECT_TRUE(name.name == "a" && name.xml_namespace == "b" && name < MetadataName{"c"});
  const Query query{node, 1, {name}, {name, name}};
  EXPECT_TRUE(query.start == node && query.max_depth == 1 && query.follow.size() == 1 &&
              query.report.size() == 2);
  const SessionOptions options{"a", "b", "c", {"d"}, 1s, {2}};
  EXPECT_TRUE(options.server == "a" && options.user == "b" && options.password == "c" &&
              options.tls.ca == "d" && options.timeout == 1s && options.limits.max_item_size == 2);
  const Error error{Cause::refused, "a", "b"};
  EXPECT_TRUE(error.cause == Cause::refused && error.message == "a" && error.code == "b");
}

TEST(Released010Session, Results) {
  Result<std::string> text = std::string{"a"};
  text->append("b");
  text.value() += "c";
  EXPECT_TRUE(std::as_const(text).value() == "abc" && std::as_const(text)->size() == 3);
  EXPECT_EQ(std::move(text).value(), "abc");
  EXPECT_TRUE(Result<>{});
  const Result<> failed = Error{Cause::timed_out, "late"};
  EXPECT_FALSE(failed);
  EXPECT_THROW(failed.check(), Exception);
  EXPECT_THROW(failed.check(), std::runtime_error);
  EXPECT_EQ(Exception{failed.error()}.cause(), Cause::timed_out);
}

TEST(Released010Session, Names) {
  EXPECT_STREQ(contrail_namespace, "http://www.contrailsystems.com/vnc_cfg.xsd");
  EXPECT_STREQ(standard_namespace, "http://www.trustedcomputinggroup.org/2010/IFMAP-METADATA/2");
  EXPECT_STREQ(marker_namespace, "urn:ifmap-client:end-of-rib:1");
  EXPECT_EQ(parse_node("config-root:root"), config_root());
  EXPECT_EQ(to_string(config_root()), "config-root:root");
  EXPECT_EQ(parse_metadata("<contrail:a>b</contrail:a>"), contrail_metadata("a", "b"));
}

TEST(Released010Session, PublishesAndPolls) {
  const mock::Server server;
  const SessionOptions options{server.url(), "publisher", "any", {.pins = {server.certificate().pin}}};
  Session session = Session::open(options).value();
  session = Session::open(options).value();
  const std::vector<db::Item> items{{config_root(), parse_node("domain:a"), contrail_metadata("has")}};
  EXPECT_TRUE(session.publish(items) && session.publish(items, Lifetime::session));
  EXPECT_EQ(session.search({})->at(0).publisher_id, session.publisher_id());
  EXPECT_TRUE(session.subscribe("all", {}));
  EXPECT_EQ(session.poll(60s)->at(0).kind, EntryKind::found);

  EXPECT_TRUE(session.mark({"prod", 1}) && session.mark({"prod", 2}, config_root()));
  EXPECT_EQ(session.marker().value(), (Marker{"prod", 2}));
  EXPECT_TRUE(session.withdraw_marker() && session.withdraw_marker(config_root()));
  EXPECT_FALSE(session.marker(config_root()).value());
  EXPECT_TRUE(session.notify(items) && session.remove(items) && session.purge());
  EXPECT_TRUE(session.renew() && session.end());
}

}  // namespace
}  // namespace ifmap::release_0_1_0::sessions
