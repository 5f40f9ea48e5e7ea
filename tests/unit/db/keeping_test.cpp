#include <gtest/gtest.h>

#include "db/internal/sync_stage.hpp"
#include "tests/support/items.hpp"

namespace ifmap_v1::test {
namespace {

using db::Absence;

/// A graph of four items, and a stage that has sent only the first and keeps the others.
class Keeping : public testing::Test {
 protected:
  Keeping() {
    resync(graph, {sent, lacked, lacked_link, lacked_bag, lacked_bag});
    stage = db::SyncStage{graph};
    stage.update(sent);
    stage.reclassify(Absence::fresh, Absence::awaited);
  }

  db::Item sent = property("a:1", "sent");
  db::Item lacked = property("a:1", "lacked", "old");
  db::Item lacked_link = link("a:1", "b:2", "a-b");
  db::Item lacked_bag = in_bag(property("b:2", "bag", "old"));
  db::Graph graph;
  db::SyncStage stage{graph};
};

TEST_F(Keeping, KeptItemsOutlastCommitsAndStayMissing) {
  for (const char* name : {"first", "second"}) {
    stage.update(property("c:3", name));
    EXPECT_EQ(stage.commit(), (db::Difference{.added = 1}));
  }
  EXPECT_EQ(graph.read().counts().items(), 6U);
  EXPECT_EQ(stage.missing(Absence::awaited), 3U);
  EXPECT_EQ(sorted(stage.missing_items({})), sorted({lacked, lacked_link, lacked_bag}));
  EXPECT_EQ(stage.missing_by_type(), (std::map<std::string, std::size_t>{{"a", 1}, {"a-b", 1}, {"b", 1}}));
  EXPECT_FALSE(stage.has_links(lacked.node));
}

TEST_F(Keeping, AnItemThatIsSentReplacesWhatWasKept) {
  stage.commit();
  const db::Item new_bag = in_bag(property("b:2", "bag", "new"));
  stage.update(lacked);
  stage.update(new_bag);
  EXPECT_EQ(stage.missing(Absence::awaited), 1U);
  EXPECT_EQ(stage.commit(), (db::Difference{.changed = 1}));
  EXPECT_EQ(contents(graph), sorted({sent, lacked, lacked_link, new_bag}));
}

TEST_F(Keeping, TakingAnItemBackDeletesAllItsValues) {
  stage.reclassify(lacked_bag, Absence::fresh);
  EXPECT_EQ(stage.commit(), (db::Difference{.deleted = 1}));
  EXPECT_EQ(contents(graph), sorted({sent, lacked, lacked_link}));
}

TEST_F(Keeping, ItCanBeEnded) {
  stage.reclassify(Absence::awaited, Absence::fresh);
  EXPECT_EQ(stage.commit(), (db::Difference{.deleted = 3}));
}

TEST_F(Keeping, ItOutlastsTheCommitsOfOthers) {
  stage.start_sorting();
  const db::Item added = property("c:3", "added");
  resync(graph, {sent, lacked, added});
  stage.rebase();
  EXPECT_EQ(stage.absence_of(lacked), Absence::awaited);
  EXPECT_EQ(stage.absence_of(added), Absence::recent);
  EXPECT_EQ(stage.difference(), (db::Difference{.deleted = 2}));
  EXPECT_TRUE(stage.commit().empty());
}

TEST_F(Keeping, AWithheldValueStaysOutUntilTheSourceSendsAnother) {
  stage.start_sorting();
  stage.update(property("a:1", "sent", "withheld"));
  stage.sort_revisions([](const db::Revision& /*any*/) { return db::Objection::earlier_state; });
  EXPECT_TRUE(stage.commit().empty());

  stage.update(property("a:1", "sent", "new"));
  std::vector<bool> were_disputed;
  stage.sort_revisions([&](const db::Revision& revision) {
    were_disputed.push_back(revision.was_disputed);
    return std::nullopt;
  });
  EXPECT_EQ(were_disputed, std::vector{true});
  EXPECT_EQ(stage.commit(), (db::Difference{.changed = 1}));
}

// Or an operator could never release the kept items of a busy server.
TEST_F(Keeping, TheFingerprintChangesOnlyWithTheKeptItems) {
  const std::uint64_t before = stage.fingerprint();
  stage.update(property("c:3", "news"));
  stage.commit();
  EXPECT_EQ(stage.fingerprint(), before);
  stage.update(lacked);
  EXPECT_NE(stage.fingerprint(), before);
}

}  // namespace
}  // namespace ifmap_v1::test
