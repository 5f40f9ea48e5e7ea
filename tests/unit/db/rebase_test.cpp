#include <gtest/gtest.h>

#include "db/internal/sync_stage.hpp"
#include "ifmap/db/local.hpp"
#include "tests/support/follower.hpp"
#include "tests/unit/db/set_aside.hpp"

namespace ifmap_v1::test {
namespace {

/// A stage, and what its source says as a graph of its own, which is never rebased.
class Source {
 public:
  explicit Source(db::Graph& graph) : stage{graph} {}

  void change_at_random(std::mt19937& random, const Items& of_another) {
    const Items held = items();
    const Items& known = random() % 2 == 0 ? held : of_another;
    db::Item item =
        !known.empty() && random() % 3 != 0 ? known[random() % known.size()] : random_item(random);
    if (random() % 10 == 0) item = in_bag(item);
    if (random() % 10 == 0) item.metadata.cardinality = db::Cardinality::single;
    const bool is_delete = random() % 5 < 2;
    for (db::SyncStage* each : {&stage, &alone_}) {
      if (is_delete) {
        each->remove(item);
      } else {
        each->update(item);
      }
    }
    alone_.commit();
  }

  [[nodiscard]] Items items() const { return contents(own_graph_); }

  [[nodiscard]] std::size_t nodes() const { return own_graph_.read().counts().nodes; }

  db::SyncStage stage;

 private:
  db::Graph own_graph_;
  db::SyncStage alone_{own_graph_};
};

class RandomCommits : public testing::TestWithParam<unsigned> {};

TEST_P(RandomCommits, ARebasedStageEqualsANewOneThatWasToldTheSame) {
  std::mt19937 random{GetParam()};
  db::Graph graph;
  std::array<Source, 3> sources{Source{graph}, Source{graph}, Source{graph}};
  std::optional<db::LocalItem> local;
  for (std::size_t round = 0; round < 90 && !HasFailure(); ++round) {
    Source& committer = sources.at(round / 10 % sources.size());
    for (auto left = random() % 20; left > 0; --left)
      sources.at(random() % sources.size()).change_at_random(random, committer.items());
    if (const db::Item item = random_item(random); !local && random() % 3 == 0) {
      local = {item.node, item.peer, contrail_metadata(item.metadata.name, "local")};
      db::Local{graph}.add(*local);
    }

    committer.stage.commit();
    if (local && random() % 3 == 0) db::Local{graph}.remove(std::exchange(local, std::nullopt).value());
    if (!local) {
      EXPECT_EQ(contents(graph), committer.items());
    }
    for (Source& source : sources) {
      source.stage.rebase();
      db::SyncStage fresh{graph};
      for (const db::Item& item : source.items()) fresh.update(item);
      EXPECT_EQ(source.stage.pending(), fresh.pending());
      EXPECT_EQ(source.stage.missing_by_type(), fresh.missing_by_type());
      EXPECT_EQ(sorted(source.stage.missing_items({.limit = SIZE_MAX})),
                sorted(fresh.missing_items({.limit = SIZE_MAX})));
    }
  }
}

TEST_P(RandomCommits, WhatIsSetAsideStillCountsAsWhatItsSourceSays) {
  std::mt19937 random{GetParam()};
  db::Graph graph;
  std::array<Source, 3> sources{Source{graph}, Source{graph}, Source{graph}};
  for (std::size_t round = 0; round < 300 && !HasFailure(); ++round) {
    Source& committer = sources.at(round / 10 % sources.size());
    for (auto left = random() % 10; left > 0; --left) {
      Source& source = sources.at(random() % sources.size());
      source.change_at_random(random, committer.items());
      set_aside_at_random(source.stage, random);
    }
    const bool takes_everything = random() % 5 == 0;
    if (takes_everything) {
      for (const db::Absence absence : {db::Absence::live, db::Absence::awaited, db::Absence::recent})
        committer.stage.reclassify(absence, db::Absence::fresh);
      for (const auto objection :
           {db::Objection::earlier_state, db::Objection::smaller_bag, db::Objection::replay})
        committer.stage.stop_withholding(objection);
    }
    const db::Difference promised = committer.stage.pending();
    EXPECT_EQ(committer.stage.commit(), promised);
    EXPECT_TRUE(!takes_everything || contents(graph) == committer.items());

    for (Source& source : sources) {
      source.stage.rebase();
      db::SyncStage fresh{graph};
      for (const db::Item& item : source.items()) fresh.update(item);
      EXPECT_EQ(source.stage.difference(), fresh.pending());
      EXPECT_EQ(source.stage.missing_by_type(), fresh.missing_by_type());
      EXPECT_EQ(source.stage.nodes().size(), source.nodes());
      for (const db::Item& item : source.items()) EXPECT_TRUE(source.stage.has(item));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomCommits, testing::Range(0U, 6U));

TEST(Rebase, AStageThatHasMissedACommitIsRefused) {
  db::Graph graph;
  db::SyncStage stage{graph};
  stage.update(property("n:a", "p"));
  resync(graph, {property("n:b", "p")});
  resync(graph, {property("n:c", "p")});
  EXPECT_THROW(stage.rebase(), std::logic_error);
  EXPECT_THROW(stage.commit(), std::logic_error);
}

TEST(Rebase, AStageThatIsCloseToTheFirstGraphGivesItsMemoryBackAndPinsNoOldVersion) {
  Items items;
  for (int number = 0; number < 3000; ++number) items.push_back(property("n:" + std::to_string(number), "p"));
  db::Graph graph;
  db::SyncStage stage{graph};
  for (const db::Item& item : items) stage.update(item);
  stage.update(in_bag(property("n:extra", "bag")));
  const std::size_t memory = stage.usage().memory;
  resync(graph, items);
  stage.rebase();
  EXPECT_EQ(stage.pending(), (db::Difference{.added = 1}));
  EXPECT_LT(stage.usage().memory, memory / 20);

  resync(graph, {items.front()});
  stage.rebase();
  EXPECT_EQ(stage.pending(), (db::Difference{.added = 3000}));
  EXPECT_EQ(graph.pinned_memory(), 0U);
}

}  // namespace
}  // namespace ifmap_v1::test
