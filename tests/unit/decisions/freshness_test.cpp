// What a relay tells its subscribers of its graph.

#include "ifmap/relay/src/freshness.hpp"

#include <gtest/gtest.h>

namespace ifmap_v1::relay::freshness_test {
namespace {

using namespace std::chrono_literals;

class RelayFreshness : public testing::Test {
 protected:
  [[nodiscard]] std::string report(std::uint64_t changes_sent, Duration time) const {
    return header_text(
        freshness.report_on({db::Pinned{graph}, {}, {}, Ground::truth, changes_sent}, start + time));
  }

  db::Graph graph;
  TimePoint start = TimePoint{} + 1h;
  Freshness freshness;
};

TEST_F(RelayFreshness, ASubscriberIsCurrentAgainOnlyOnceItHasWhatTheRelayCaughtUpWith) {
  freshness.observe({.stale_since = start}, std::nullopt, start + 30s);
  EXPECT_EQ(report(0, 30s), "ground=truth, age=30000");
  freshness.observe({.counters = {.committed = {.added = 5}}}, std::nullopt, start + 40s);
  EXPECT_EQ(report(0, 40s), "ground=truth, age=40000");
  EXPECT_EQ(report(5, 40s), "ground=truth, age=0");
}

TEST_F(RelayFreshness, AWaitForTheDiskCountsAsAge) {
  freshness.observe({}, start, start + 20s);
  EXPECT_EQ(report(0, 20s), "ground=truth, age=20000");
}

TEST_F(RelayFreshness, TheSourceOfTruthIsNoGroundUntilItHasHadTimeToObjectAgain) {
  freshness.observe({.truth = TruthStatus{.problem = "it is down"}}, std::nullopt, start);
  EXPECT_EQ(report(0, 100s), "ground=graph, age=0");
  EXPECT_EQ(report(0, 120s), "ground=truth, age=0");
}

}  // namespace
}  // namespace ifmap_v1::relay::freshness_test
