// What neither the mock nor the scenarios' world can bring about.

#include "ifmap/sync/synchronizer.hpp"

#include <gtest/gtest.h>

namespace ifmap_v1::test {
namespace {

TEST(Synchronizer, ATrickleInsideOneTlsRecordIsFoundByTheProbes) {
  using std::chrono::seconds;
  db::Graph graph;
  sync::Synchronizer synchronizer{graph, sync::Policy{{.end_of_rib = EndOfRib::none}}, 1};
  const TimePoint start{std::chrono::hours{1}};
  synchronizer.on_listing({{{"a"}}}, start);
  const sync::SessionId id = std::get<sync::Subscribe>(synchronizer.advance(start).front()).id;
  synchronizer.on_reply_end(id, true, start);

  const auto state_after_a_probe = [&](seconds time, bool has_unread) {
    synchronizer.on_answer(id, {start + time, has_unread}, start + time);
    for (const sync::Action& action : synchronizer.advance(start + time)) {
      const auto* commit = std::get_if<sync::Commit>(&action);
      if (commit == nullptr) continue;
      synchronizer.on_committed(commit->stage->commit(), start + time);
      synchronizer.advance(start + time);
    }
    return synchronizer.status().state;
  };
  EXPECT_EQ(state_after_a_probe(seconds{0}, false), State::synced);
  EXPECT_EQ(state_after_a_probe(seconds{5}, true), State::synced);
  EXPECT_EQ(state_after_a_probe(seconds{34}, true), State::synced);
  EXPECT_EQ(state_after_a_probe(seconds{35}, true), State::loading);
  EXPECT_EQ(state_after_a_probe(seconds{40}, false), State::synced);
}

// As an action it follows the new status, so whoever reads the line and then asks gets no older one.
TEST(Synchronizer, ACommitIsLoggedByAnActionOfTheNextStep) {
  db::Graph graph;
  sync::Synchronizer synchronizer{graph, sync::Policy{{.end_of_rib = EndOfRib::none}}, 1};
  const TimePoint now{std::chrono::hours{1}};
  synchronizer.on_listing({{{"a"}}}, now);
  synchronizer.on_reply_end(std::get<sync::Subscribe>(synchronizer.advance(now).front()).id, true, now);
  ASSERT_TRUE(std::holds_alternative<sync::Commit>(synchronizer.advance(now).front()));
  synchronizer.on_committed({.added = 3, .changed = 2, .deleted = 1}, now);

  std::vector<std::string> lines;
  for (const sync::Action& action : synchronizer.advance(now)) {
    if (const auto* log = std::get_if<sync::Log>(&action)) lines.push_back(log->message);
  }
  EXPECT_EQ(lines, std::vector<std::string>{"a: committed 3 added, 2 changed, 1 deleted"});
}

TEST(Servers, ThoseThatDiscoveryHasDroppedAreRememberedForAWhileAndThenForgotten) {
  const sync::Policy policy{{}};
  sync::Servers servers{policy, 1};
  const auto list_only = [&](int number) { servers.on_listing({{{std::to_string(number)}}}); };
  list_only(0);
  servers["0"].setup_limit.lengthen();
  for (int number = 1; number < 50; ++number) list_only(number);
  EXPECT_EQ(servers["0"].setup_limit.get(), 2 * policy.setup_timeout);
  for (int number = 50; number < 150; ++number) list_only(number);
  EXPECT_FALSE(servers.choice().remembers("0"));
  EXPECT_EQ(servers["0"].setup_limit.get(), policy.setup_timeout);
}

TEST(MarkerWatch, AnOutdatedMarkerThatIsToldAgainStaysOutdated) {
  const auto at = [](int second) { return Timestamp{std::chrono::seconds{second}}; };
  Entry marker{
      .kind = EntryKind::updated, .item = protocol::marker_item({}, config_root()), .timestamp = at(5)};
  protocol::MarkerWatch watch{config_root()};
  watch.observe(marker);
  watch.observe({.kind = EntryKind::updated,
                 .item = {config_root(), {}, contrail_metadata("id-perms")},
                 .timestamp = at(6)});
  watch.observe(marker);
  EXPECT_FALSE(watch.marker());
  marker.timestamp = at(1);
  watch.observe(marker);
  EXPECT_TRUE(watch.marker());
}

}  // namespace
}  // namespace ifmap_v1::test
