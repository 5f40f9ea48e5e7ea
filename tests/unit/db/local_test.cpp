#include "ifmap/db/local.hpp"

#include "db/internal/sync_stage.hpp"
#include "tests/support/follower.hpp"

namespace ifmap_v1::test {
namespace {

db::LocalItem hosts(const db::End& machine, std::string_view text = {}) {
  return {db::NodeId{"router", "r"}, machine, contrail_metadata("hosts", text)};
}

/// A graph with a consumer, which sees local items as it sees any other.
class LocalItems : public testing::Test {
 protected:
  db::Graph& graph() { return graph_; }
  db::Local local() { return db::Local{graph_}; }
  Items seen() {
    graph_.wait_for_callbacks();
    return follower_.items();
  }

 private:
  Follower follower_;
  db::Graph graph_;
  db::Feed feed_ = graph_.subscribe({}, [this](const db::Changes& changes) { follower_.apply(changes); });
};

TEST_F(LocalItems, ComeBeforeTheNodeIsConfiguredAndAreNeverMissingOrSaved) {
  local().add(hosts(db::NodeId{"vm", "web"}));
  const db::SyncStage fresh{graph()};
  EXPECT_EQ(fresh.pending(), db::Difference{});
  EXPECT_FALSE(fresh.has_links({"router", "r"}));
  EXPECT_EQ(resync(graph(), {property("vm:web", "p")}), (db::Difference{.added = 1}));
  EXPECT_EQ(resync(graph(), {}), (db::Difference{.deleted = 1}));
  EXPECT_EQ(seen(), Items{link("router:r", "vm:web", "hosts")});
  EXPECT_EQ(contents(graph()), Items{});
}

TEST_F(LocalItems, AnItemWithBothOriginsShowsTheServersValueAndGoesWhenBothHaveGone) {
  const db::LocalItem ours = hosts(db::NodeId{"vm", "web"}, "ours");
  const Items theirs{link("router:r", "vm:web", "hosts", "theirs")};
  local().add(ours);
  resync(graph(), theirs);
  EXPECT_EQ(seen(), theirs);
  resync(graph(), {});
  EXPECT_EQ(seen(), Items{link("router:r", "vm:web", "hosts", "ours")});
  resync(graph(), theirs);
  local().remove(ours);
  EXPECT_EQ(seen(), theirs);
  resync(graph(), {});
  EXPECT_EQ(seen(), Items{});
}

TEST_F(LocalItems, ALinkByUuidFollowsTheUuid) {
  const db::Uuid uuid{1, 2};
  local().add(hosts(uuid));
  EXPECT_EQ(seen(), Items{});
  for (const char* node : {"vm:web", "vm:renamed"}) {
    resync(graph(), {id_perms(node, uuid)});
    EXPECT_EQ(seen(), sorted({id_perms(node, uuid), link("router:r", node, "hosts")}));
  }
  resync(graph(), {id_perms("vm:renamed", {3, 4})});
  EXPECT_EQ(seen(), Items{id_perms("vm:renamed", {3, 4})});
}

TEST_F(LocalItems, ANameAndAUuidForOneLinkAreTakenBackSeparately) {
  resync(graph(), {id_perms("vm:web", {1, 2})});
  local().add(hosts(db::Uuid{1, 2}));
  local().add(hosts(db::NodeId{"vm", "web"}));
  local().remove(hosts(db::Uuid{1, 2}));
  EXPECT_EQ(seen().size(), 2U);
  local().remove({db::NodeId{"vm", "web"}, db::NodeId{"router", "r"}, contrail_metadata("hosts")});
  EXPECT_EQ(seen().size(), 1U);
}

TEST_F(LocalItems, ANodeAndTheLinkThatFollowedItsUuidGoInOneDelivery) {
  local().add(hosts(db::Uuid{1, 2}));
  int half_deleted = 0;
  const db::Feed feed = graph().subscribe({.types = {"vm"}}, [&](const db::Changes& changes) {
    const auto& machine = std::get<db::NodeChange>(changes.at(0));
    if (machine.kind != db::ChangeKind::deleted && machine.after.empty()) ++half_deleted;
  });
  for (int round = 0; round < 1000; ++round) {
    resync(graph(), {id_perms("vm:web", {1, 2})});
    resync(graph(), {});
  }
  graph().wait_for_callbacks();
  EXPECT_EQ(half_deleted, 0);
}

TEST_F(LocalItems, MayBeTakenBackByWhatADroppedFeedHadCaptured) {
  const db::LocalItem item = hosts(db::NodeId{"vm", "web"});
  local().add(item);
  std::shared_ptr<void> agent{nullptr, [&](void*) { local().remove(item); }};
  db::Feed feed = graph().subscribe({}, [owned = std::move(agent)](const db::Changes&) {});
  feed = {};
  EXPECT_EQ(seen(), Items{});
}

TEST_F(LocalItems, AreTakenUnderAViewAndShowOnceItIsClosed) {
  {
    const db::View view = graph().read();
    local().add(hosts(db::NodeId{"vm", "web"}));
    EXPECT_EQ(seen().size(), 1U);
    EXPECT_EQ(graph().read().counts().links, 0U);
  }
  EXPECT_EQ(graph().read().counts().links, 1U);
}

}  // namespace
}  // namespace ifmap_v1::test
