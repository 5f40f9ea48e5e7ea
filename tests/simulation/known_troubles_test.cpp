// Troubles in which a client that goes by the time gives a wrong graph. The referee watches each of them.

#include <gtest/gtest.h>

#include "tests/simulation/referee.hpp"
#include "tests/support/paths.hpp"

namespace ifmap_v1::sim {
namespace {

/// The servers must end up equal to `truth`.
std::size_t false_deletes_in(const std::vector<std::string>& lines) {
  return Referee{{}, shipped_client}.play(lines).false_deletes;
}

TEST(KnownTroubles, ARefillStallsForAClientWithContrailsConfiguration) {
  EXPECT_EQ(
      false_deletes_in(
          {"set config " + (test::source_directory() / "tests/scenarios/contrail-control.conf").string(),
           "servers a; add truth,a 1-1207; mark a; start; wait 1s",
           "restart a with 1-922; wait 3600s; add a 923-1207; mark a"}),
      0U);
}

TEST(KnownTroubles, TheNextServersPublisherHasDied) {
  for (const char* mode : {"set end-of-rib marker; mark a,b", "set end-of-rib quiet"}) {
    EXPECT_EQ(false_deletes_in({"servers a b; add truth,a,b 1-1207", mode, "start; wait 60s",
                                "edit truth,a 5; delete truth,a 6; wait 1s; stop a; wait 3600s",
                                "expect version 5 2; edit b 5; delete b 6"}),
              0U);
  }
}

TEST(KnownTroubles, LiveDeletesComeNinetyNineAtATime) {
  EXPECT_EQ(false_deletes_in({"servers a; add truth,a 1-1207; mark a; start; wait 1s",
                              "for N in 1-11: delete a N01-N99; wait 100ms", "wait 3600s; add a 2-1207"}),
            297U);
}

TEST(KnownTroubles, AMarkerComesAtFivePercentOfARefill) {
  for (const char* servers : {"servers a b; stop b", "servers a b"}) {
    EXPECT_EQ(false_deletes_in({servers, "add truth,a,b 1-1207; mark a,b; start; wait 1s",
                                "purge a,b; add a,b 1-67; mark a,b; wait 3600s; add a,b 68-1207"}),
              0U);
  }
}

TEST(KnownTroubles, APurgeHasSparedTheMarkerBeforeTheStart) {
  EXPECT_EQ(false_deletes_in({"servers a; add truth,a 1-1207; mark a; purge a sparing marker",
                              "start; wait 3600s; add a 1-1207; mark a"}),
            0U);
}

TEST(KnownTroubles, AMarkerWithoutAGenerationMeetsAGraphThatHasOne) {
  EXPECT_EQ(false_deletes_in({"servers a b; add truth,a 1-1207; add b 1-1147; mark a generation 9; mark b",
                              "start; wait 1s; stop a; wait 3600s; add b 1148-1207; mark b generation 9"}),
            0U);
}

TEST(KnownTroubles, TheGraphIsDeeperThanTheServerAllows) {
  EXPECT_EQ(
      false_deletes_in({"set chain 2-301; servers a b; limit-depth a; stop b; add truth,a 1-301; mark a",
                        "start; wait 3600s; restart b with 1-301; mark b"}),
      0U);
}

TEST(KnownTroubles, ChangesComeDuringAHold) {
  EXPECT_EQ(
      false_deletes_in({"servers a; add truth,a 1-1207; mark a; start; wait 1s; delete a 501-1207; wait 1s",
                        "add truth,a 2000; edit truth,a 5; wait 60s; add a 501-1207"}),
      0U);
}

TEST(KnownTroubles, ChangesComeDuringARefillWithoutAMarker) {
  EXPECT_EQ(false_deletes_in({"set end-of-rib quiet; servers a; add truth,a 1-1207; start; wait 60s",
                              "restart a with 1-1000; wait 10s",
                              "add truth,a 2000; edit truth,a 5; wait 10s; add a 1001-1207"}),
            0U);
}

}  // namespace
}  // namespace ifmap_v1::sim
