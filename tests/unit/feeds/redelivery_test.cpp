#include <set>

#include "ifmap/mock/generator.hpp"
#include "tests/support/churn.hpp"
#include "tests/support/fresh_walk.hpp"
#include "tests/support/manual_executor.hpp"

namespace ifmap_v1::test {
namespace {

using namespace std::chrono_literals;

/// Applies changes one at a time, as Delivery::is_repeat asks, and throws somewhere in about half its calls.
class Stumbler {
 public:
  Stumbler(unsigned seed, bool gets_differences) : random_{seed}, gets_differences_{gets_differences} {}

  void take(const db::Delivery& delivery) {
    if (delivery.starts_over) {
      nodes_.clear();
      links_.clear();
    }
    const std::size_t stumbles_after = random_() % (2 * (delivery.changes.size() + 1));
    for (std::size_t done = 0; done != stumbles_after; ++done) {
      if (done == delivery.changes.size()) return;
      std::visit([&](const auto& change) { apply(change, delivery.is_repeat); }, delivery.changes[done]);
    }
    ++throws;
    throw std::runtime_error{"stumbled"};
  }

  [[nodiscard]] std::pair<std::multiset<db::Item>, std::size_t> held() const {
    std::multiset<db::Item> all;
    for (const auto& [id, values] : nodes_) {
      for (const db::Metadata& value : values) all.insert({id, std::nullopt, value});
    }
    for (const auto& [id, values] : links_) {
      for (const db::Metadata& value : values) all.insert({id.ends[0], id.ends[1], value});
    }
    return {all, nodes_.size()};
  }

  std::size_t throws = 0;

 private:
  void apply(const db::NodeChange& change, bool is_repeat) {
    EXPECT_TRUE(is_repeat || nodes_.contains(change.id) == (change.kind != db::ChangeKind::added));
    std::multiset<db::Metadata>& values = nodes_[change.id];
    if (gets_differences_ && !is_repeat) {
      for (const db::Metadata& value : change.before) EXPECT_FALSE(values.extract(value).empty());
    } else {
      values.clear();
    }
    values.insert(change.after.begin(), change.after.end());
    if (change.kind != db::ChangeKind::deleted) return;
    nodes_.erase(change.id);
    for (const auto& [id, data] : links_) EXPECT_EQ(std::ranges::count(id.ends, change.id), 0);
  }

  void apply(const db::LinkChange& change, bool is_repeat) {
    EXPECT_TRUE(is_repeat || links_.contains(change.id) == (change.kind != db::ChangeKind::added));
    if (change.kind == db::ChangeKind::deleted) {
      links_.erase(change.id);
      return;
    }
    EXPECT_TRUE(nodes_.contains(change.id.ends[0]) && nodes_.contains(change.id.ends[1]));
    links_[change.id] = change.after;
  }

  std::mt19937 random_;
  bool gets_differences_;
  std::map<db::NodeId, std::multiset<db::Metadata>> nodes_;
  std::map<db::LinkId, std::vector<db::Metadata>> links_;
};

std::pair<Items, std::size_t> with_local_items(const db::View& view) {
  return {items_of(view.nodes(), view.links()), view.counts().nodes};
}

class ThrowingFeeds : public testing::TestWithParam<unsigned> {
 protected:
  /// A walk takes the place of the filter.
  static void expect_to_add_up(const db::Filter& filter, const std::optional<db::Walk>& walk = {}) {
    ManualExecutor executor;
    Stumbler consumer{GetParam(), filter.only_changed_properties};
    db::Graph graph;
    const db::FeedOptions options{"stumbler", executor.get(), true, 1ms, 1ms};
    const db::OnDelivery take = std::bind_front(&Stumbler::take, &consumer);
    const db::Feed feed =
        walk ? graph.subscribe_subgraph(*walk, options, take) : graph.subscribe(filter, options, take);
    const auto health = [&] { return walk ? graph.health().subgraphs : graph.health().feeds.at("stumbler"); };
    const auto is_idle = [&] { return health().lag == 0s && health().failing == 0; };

    Churn churn{graph, GetParam()};
    std::size_t comparisons = 0;
    for (std::size_t round = 0; round < 150; ++round) {
      churn.step();
      if (round % 23 == 22) graph.resend(feed);
      // Mostly one try only, so that the graph changes between a failure and its repeat.
      const std::size_t enough = round % 10 == 9 ? SIZE_MAX : consumer.throws + 1;
      ASSERT_TRUE(executor.run_until([&] { return is_idle() || consumer.throws == enough; }));
      if (!is_idle()) continue;
      const auto [items, nodes] = walk ? fresh_walk(graph.read(), *walk) : with_local_items(graph.read());
      ASSERT_EQ(consumer.held(), std::pair(std::multiset(items.begin(), items.end()), nodes))
          << "round " << round;
      ++comparisons;
    }
    EXPECT_GE(comparisons, 15U);
    EXPECT_GT(consumer.throws, 15U);
    EXPECT_EQ(health().errors, consumer.throws);
  }
};

TEST_P(ThrowingFeeds, AddUpToTheGraph) { expect_to_add_up({}); }
TEST_P(ThrowingFeeds, AddUpInCallsOfAFewChanges) { expect_to_add_up({.most_per_call = 5}); }
TEST_P(ThrowingFeeds, AddUpFromChangedPropertiesAlone) {
  expect_to_add_up({.only_changed_properties = true});
}
TEST_P(ThrowingFeeds, AddUpToASubgraph) {
  expect_to_add_up({}, db::Walk{{"t0", "0"}, {{"t0", {"single0", "bag0"}}, {"t1", {"single1"}}}, true});
}

INSTANTIATE_TEST_SUITE_P(Seeds, ThrowingFeeds, testing::Range(0U, 10U));

/// A feed that records its calls, and throws while it is told to.
class Redelivery : public testing::Test {
 protected:
  void subscribe(const db::Filter& filter = {}, bool redeliver = true,
                 std::chrono::milliseconds delay = 1ms) {
    feed = graph.subscribe(filter, {"bgp", executor.get(), redeliver, delay, delay},
                           [this](const db::Delivery& call) {
                             calls.push_back(call);
                             if (throws) throw std::runtime_error{"no"};
                           });
  }

  const db::Delivery& next_call() {
    EXPECT_TRUE(executor.run_until([this, made = calls.size()] { return calls.size() > made; }));
    return calls.back();
  }

  [[nodiscard]] db::FeedHealth health() const { return graph.health().feeds.at("bgp"); }

  static db::NodeChange change(db::ChangeKind kind, std::string_view node, std::string_view before,
                               std::string_view after) {
    db::NodeChange made{kind, parse_node(node)};
    if (!before.empty()) made.before = {contrail_metadata("as", before)};
    if (!after.empty()) made.after = {contrail_metadata("as", after)};
    return made;
  }

  ManualExecutor executor;
  std::vector<db::Delivery> calls;
  bool throws = false;
  Observed<std::string> reported;
  db::Graph graph{[this](std::string_view what) { reported.set(std::string{what}); }};
  db::Feed feed;
};

TEST_F(Redelivery, ABadValueHoldsUpAFeedOnlyUntilItIsRepaired) {
  std::map<std::string, unsigned> numbers;
  feed = graph.subscribe({}, {.name = "bgp", .retry_delay = 1ms}, [&](const db::Delivery& delivery) {
    for (const db::Change& each : delivery.changes) {
      const auto& router = std::get<db::NodeChange>(each);
      numbers[router.id.name] = router.fields_after().get<unsigned>("as").value();
    }
  });
  resync(graph, {property("r:a", "as", "1"), property("r:b", "as", "1.10"), property("r:c", "as", "3")});
  ASSERT_TRUE(reported.becomes([](const std::string& what) {
    return what == "bgp: as: '1.10' is not an unsigned whole number, in r:b";
  }));
  EXPECT_FALSE(feed.ever_synced());

  resync(graph, {property("r:a", "as", "1"), property("r:b", "as", "2"), property("r:c", "as", "3")});
  ASSERT_TRUE(feed.wait_until_synced(patience));
  EXPECT_EQ(numbers, (std::map<std::string, unsigned>{{"a", 1}, {"b", 2}, {"c", 3}}));
}

TEST_F(Redelivery, ARepeatNamesAllThatTheFailedCallNamedEvenIfItHasBeenUndone) {
  const Items start{property("r:edited", "as", "1"), property("r:restored", "as", "2")};
  resync(graph, start);
  subscribe();
  EXPECT_FALSE(next_call().is_repeat);
  throws = true;
  resync(graph, {property("r:edited", "as", "9"), property("r:passing", "as", "3")});
  next_call();
  throws = false;
  resync(graph, start);

  db::NodeChange restored = change(db::ChangeKind::changed, "r:restored", "2", "2");
  restored.replaced = true;
  EXPECT_TRUE(next_call().is_repeat);
  EXPECT_TRUE(calls.back().changes ==
              (db::Changes{change(db::ChangeKind::changed, "r:edited", "1", "1"),
                           change(db::ChangeKind::deleted, "r:passing", "", ""), restored}));
  EXPECT_EQ(health().failing, 0U);
  EXPECT_EQ(health().problem, "");
  EXPECT_EQ(health().errors, 1U);
}

TEST_F(Redelivery, ARepeatHoldsNoValueThatOnlyTheFailedCallHad) {
  resync(graph, {property("r:edited", "as", "1")});
  subscribe({.only_changed_properties = true});
  next_call();
  throws = true;
  resync(graph, {property("r:edited", "as", "1.10"), property("r:deleted", "as", "1.10")});
  next_call();
  resync(graph, {property("r:edited", "as", "2")});
  EXPECT_TRUE(next_call().changes == (db::Changes{change(db::ChangeKind::deleted, "r:deleted", "", ""),
                                                  change(db::ChangeKind::changed, "r:edited", "1", "2")}));
}

TEST_F(Redelivery, TheFirstRepeatOfAPartOfADifferenceHasWhatFollowedIt) {
  subscribe({.most_per_call = 1});
  throws = true;
  for (const char* number : {"1.10", "1"}) {
    resync(graph, {property("r:a", "as", number), property("r:b", "as", "2")});
    EXPECT_TRUE(next_call().changes == db::Changes{change(db::ChangeKind::added, "r:a", "", number)});
  }
}

TEST_F(Redelivery, ARepeatSaysThatANodeWhichTheFailedCallAddedHasANewUuid) {
  subscribe();
  throws = true;
  for (const unsigned uuid : {1U, 2U}) {
    resync(graph, {id_perms("r:a", {0, uuid})});
    EXPECT_EQ(std::get<db::NodeChange>(next_call().changes.at(0)).replaced, uuid == 2);
  }
}

TEST_F(Redelivery, RetriesThatAreAlwaysDueKeepNoOtherFeedWaiting) {
  resync(graph, {property("r:a", "as", "1")});
  std::array<db::Feed, 3> failing;
  // Each call outlasts the other's delay.
  const auto fail_slowly = [](const db::Delivery&) {
    for (const auto until = std::chrono::steady_clock::now() + 2ms;
         std::chrono::steady_clock::now() < until;) {
    }
    throw std::runtime_error{"no"};
  };
  for (db::Feed& each : failing) each = graph.subscribe({}, {"bgp", {}, true, 1ms, 1ms}, fail_slowly);
  ASSERT_TRUE(eventually([&] { return health().errors > 6; }));
  EXPECT_TRUE(graph.subscribe({}, [](const db::Changes&) {}).wait_until_synced(patience));
}

TEST_F(Redelivery, TheLastCallComesEvenIfAllThatWasLeftForItHasBeenUndone) {
  resync(graph, {property("r:a", "as", "1"), property("r:b", "as", "1")});
  subscribe({.most_per_call = 1});
  executor.run_queued();
  resync(graph, {property("r:a", "as", "2"), property("r:b", "as", "2")});
  resync(graph, {property("r:a", "as", "2"), property("r:b", "as", "1")});
  executor.run_queued();
  EXPECT_TRUE(calls.back().is_last);
}

TEST_F(Redelivery, AnErrorThatRepeatsIsCountedEachTimeAndLoggedOnce) {
  subscribe();
  throws = true;
  resync(graph, {property("r:a", "as", "1")});
  next_call();
  graph.wait_for_callbacks();
  EXPECT_EQ(reported.get(), "bgp: no");
  reported.set("");
  next_call();
  graph.wait_for_callbacks();
  EXPECT_EQ(reported.get(), "");
  EXPECT_EQ(health().errors, 2U);
}

TEST_F(Redelivery, NewChangesDoNotCutTheDelayShort) {
  subscribe({}, true, 1h);
  throws = true;
  for (const char* number : {"1", "2", "3"}) {
    resync(graph, {property("r:a", "as", number)});
    executor.run_queued();
  }
  EXPECT_EQ(calls.size(), 1U);
  EXPECT_EQ(health().failing, 1U);
  EXPECT_EQ(health().problem, "bgp: no");
  EXPECT_GT(health().lag, 0s);
}

TEST_F(Redelivery, WithoutItAFeedIsFailingAndNotSyncedUntilItHasBeenResent) {
  subscribe({}, false);
  throws = true;
  resync(graph, {property("r:a", "as", "1")});
  next_call();
  throws = false;
  resync(graph, {property("r:a", "as", "1"), property("r:b", "as", "2")});
  EXPECT_TRUE(next_call().changes == db::Changes{change(db::ChangeKind::added, "r:b", "", "2")});
  EXPECT_FALSE(feed.ever_synced());
  EXPECT_EQ(health().failing, 1U);

  graph.resend(feed);
  EXPECT_EQ(next_call().changes.size(), 2U);
  EXPECT_TRUE(feed.ever_synced());
  EXPECT_EQ(health().failing, 0U);
}

TEST_F(Redelivery, AResendComesAfterTheDeletesThatAreDueAndHoldsOnlyWhatIsSelected) {
  resync(graph, {property("r:a", "as", "1"), property("r:b", "as", "2"), property("other:c", "as", "3")});
  subscribe({.types = {"r"}});
  EXPECT_FALSE(next_call().starts_over);
  graph.resend(feed);
  resync(graph, {property("r:a", "as", "1"), property("other:c", "as", "3")});
  executor.run_queued();
  ASSERT_EQ(calls.size(), 3U);
  EXPECT_FALSE(calls[1].starts_over);
  EXPECT_TRUE(calls[1].changes == db::Changes{change(db::ChangeKind::deleted, "r:b", "2", "")});
  EXPECT_TRUE(calls[2].starts_over);
  EXPECT_TRUE(calls[2].changes == db::Changes{change(db::ChangeKind::added, "r:a", "", "1")});

  resync(graph, {});
  next_call();
  graph.resend(feed);
  EXPECT_TRUE(next_call().starts_over && calls.back().changes.empty());
  EXPECT_THROW(db::Graph{}.resend(feed), std::invalid_argument);
  EXPECT_THROW(graph.resend({}), std::invalid_argument);
}

TEST_F(Redelivery, OnlyTheLastOfSeveralCallsSaysThatTheFeedIsSynced) {
  resync(graph, mock::generate(100));
  subscribe({.most_per_call = 10});
  EXPECT_FALSE(feed.wait_until_synced(0ms));
  executor.run_queued();
  ASSERT_GT(calls.size(), 3U);
  for (const db::Delivery& call : calls) {
    EXPECT_EQ(call.is_last, &call == &calls.back());
    EXPECT_EQ(call.synced, call.is_last);
  }
  EXPECT_TRUE(feed.ever_synced());
}

TEST_F(Redelivery, AFeedThatSelectsNothingIsToldOnceThatTheGraphIsConfirmed) {
  subscribe({.types = {"absent"}});
  // The short form gets no empty call, and is synced all the same.
  const auto never = [](const db::Changes&) { ADD_FAILURE(); };
  const db::Feed early = graph.subscribe_subgraph({{"absent", "a"}}, never);
  db::Local{graph}.add({db::NodeId{"r", "a"}, {}, contrail_metadata("local")});
  executor.run_queued();
  EXPECT_TRUE(calls.empty());
  for (const char* number : {"1", "2"}) {
    resync(graph, {property("r:a", "as", number)});
    executor.run_queued();
  }
  ASSERT_EQ(calls.size(), 1U);
  EXPECT_TRUE(calls[0].synced && calls[0].changes.empty());
  EXPECT_TRUE(early.wait_until_synced(patience));
  EXPECT_TRUE(graph.subscribe_subgraph({{"absent", "a"}}, never).wait_until_synced(patience));
}

TEST_F(Redelivery, ADelayMustBeAboveZero) { EXPECT_THROW(subscribe({}, true, 0ms), std::invalid_argument); }

}  // namespace
}  // namespace ifmap_v1::test
