#include <gtest/gtest.h>

#include "db/internal/sync_stage.hpp"
#include "ifmap/db/local.hpp"
#include "ifmap/protocol/marker_item.hpp"
#include "ifmap/protocol/marker_watch.hpp"
#include "tests/support/follower.hpp"
#include "tests/support/reachable.hpp"
#include "tests/support/snapshots.hpp"
#include "tests/unit/db/set_aside.hpp"

namespace ifmap_v1::test {
namespace {

TEST(Digests, EqualValuesInABagDoNotCancel) {
  const db::Item value = in_bag(property("a:1", "tag", "x"));
  std::set<std::uint64_t> sums;
  for (std::size_t count = 0; count < 5; ++count) {
    db::Graph graph;
    resync(graph, Items(count, value));
    sums.insert(graph.read().digest().sum);
  }
  EXPECT_EQ(sums.size(), 5);
}

TEST(Digests, EveryPartOfAnItemCountsButTheOrderOfItsEnds) {
  EXPECT_EQ(db::Digest::of(link("a:1", "b:2", "l")), db::Digest::of(link("b:2", "a:1", "l")));
  db::Item in_another_namespace = property("a:1", "p", "x");
  in_another_namespace.metadata.xml_namespace = "urn:other";
  const Items items{property("a:1", "p", "x"),
                    property("a:1", "p", "y"),
                    property("a:1", "px"),
                    property("b:1", "p", "x"),
                    property("a:2", "p", "x"),
                    link("a:1", "a:1", "p", "x"),
                    in_another_namespace,
                    in_bag(property("a:1", "p", "x")),
                    with_xml("a:1", R"(<contrail:p a="1">x</contrail:p>)")};
  std::set<std::uint64_t> sums;
  for (const db::Item& item : items) sums.insert(db::Digest::of(item).sum);
  EXPECT_EQ(sums.size(), items.size());
}

TEST(Digests, LocalItemsDoNotCount) {
  db::Graph graph;
  const Items remote{property("a:1", "p", "remote")};
  const db::Local local{graph};
  local.add({parse_node("a:1"), {}, contrail_metadata("p", "local")});
  local.add({parse_node("a:2"), {}, contrail_metadata("p", "local")});
  db::SyncStage stage{graph};
  EXPECT_EQ(stage.digest(), db::Digest{});
  stage.update(remote.front());
  stage.commit();
  local.add({parse_node("a:3"), {}, contrail_metadata("p", "local")});
  EXPECT_EQ(graph.read().digest(), sum_of(remote));
  resync(graph, {});
  EXPECT_EQ(graph.read().digest(), db::Digest{});
}

/// Each stage is first asked at a random moment, so both the walk and the upkeep meet every kind of state.
TEST(Digests, StayRightThroughWritesCommitsRebasesAndDisputes) {
  for (unsigned seed = 0; seed < 150; ++seed) {
    std::mt19937 random{seed};
    db::Graph graph;
    std::array<db::Graph, 2> said;
    std::array stages{db::SyncStage{graph}, db::SyncStage{graph}};
    std::array models{db::SyncStage{said[0]}, db::SyncStage{said[1]}};
    const auto first_question = random() % 100;
    for (unsigned step = 0; step < 120; ++step) {
      const std::size_t one = random() % 2;
      const Items known = contents(said.at(random() % 2));
      db::Item item =
          known.empty() || random() % 2 == 0 ? random_item(random) : known[random() % known.size()];
      if (random() % 8 == 0) item.metadata.cardinality = static_cast<db::Cardinality>(random() % 2);
      const auto write = random() % 3 == 0 ? &db::SyncStage::remove : &db::SyncStage::update;
      (stages.at(one).*write)(item);
      (models.at(one).*write)(item);
      models.at(one).commit();
      set_aside_at_random(stages.at(one), random);
      if (random() % 6 == 0) {
        stages.at(one).commit();
        stages.at(1 - one).rebase();
        ASSERT_EQ(graph.read().digest(), sum_of(contents(graph))) << seed;
      }
      if (step < first_question) continue;
      ASSERT_EQ(stages.at(one).digest(), sum_of(contents(said.at(one)))) << seed;
    }
  }
}

TEST(Digests, AreSixteenHexadecimalDigits) {
  EXPECT_EQ(db::Digest{255}.to_string(), "00000000000000ff");
  EXPECT_EQ(db::Digest::parse("00000000000000FF"), db::Digest{255});
  for (const char* bad :
       {"", "ff", "0x000000000000ff", "-00000000000000f", "000000000000000g", "00000000000000000"})
    EXPECT_THROW(db::Digest::parse(bad), std::invalid_argument) << bad;
}

TEST(Digests, AMarkerWithAnUnreadableOneConfirmsNothing) {
  db::Item marker = protocol::marker_item({}, config_root());
  marker.metadata.value.attributes = R"( digest="none")";
  protocol::MarkerWatch watch{config_root()};
  watch.observe({.item = marker});
  EXPECT_EQ(watch.marker(), std::nullopt);
  EXPECT_EQ(watch.objection(), "the end-of-RIB marker's digest is not 16 hexadecimal digits");
}

TEST(Digests, EveryDumpCarriesItAndAnXmlDumpIsCheckedAgainstIt) {
  const Items reached{link("config-root:root", "a:1", "l"), property("a:1", "p", "one")};
  Snapshot snapshot = snapshot_of({reached[0], reached[1], property("apart:1", "p")});
  EXPECT_EQ(digest_of(snapshot), sum_of(reached));
  snapshot.marker.value().digest = sum_of(reached);
  for (const Format format : {Format::xml, Format::json, Format::ndjson}) {
    std::ostringstream out;
    write(out, snapshot, format);
    const Snapshot read = read_back(out.view()).value();
    EXPECT_TRUE(read.complete);
    EXPECT_EQ(read.marker, snapshot.marker);
    if (format != Format::xml) continue;
    std::string edited = out.str();
    EXPECT_FALSE(read_back(edited.replace(edited.find(">one<"), 5, ">two<"))->complete);
  }
}

}  // namespace
}  // namespace ifmap_v1::test
