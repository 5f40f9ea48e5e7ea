#include <future>
#include <list>

#include <fmt/format.h>
#include <malloc.h>

#include "ifmap/mock/generator.hpp"
#include "tests/support/churn.hpp"

namespace ifmap_v1::test {
namespace {

Items items_of(const db::View& view) {
  Items items;
  view.for_each_item([&](const db::Item& item) { items.push_back(item); });
  return sorted(std::move(items));
}

/// Holds a view on a thread of its own, since the views of one thread all show one state.
class HeldView {
 public:
  explicit HeldView(const db::Graph& graph)
      : at_the_end_{std::async(std::launch::async, [this, &graph] {
          const db::View view = graph.read();
          opened_.set_value();
          released_.get_future().wait();
          return items_of(view);
        })} {
    opened_.get_future().wait();
  }

  /// Returns what the view has shown last.
  Items close() {
    released_.set_value();
    return at_the_end_.get();
  }

 private:
  std::promise<void> opened_;
  std::promise<void> released_;
  std::future<Items> at_the_end_;
};

TEST(Versions, ACommitGoesThroughUnderAViewWhichKeepsItsStateAndItsIndexes) {
  const db::Uuid uuid{1, 2};
  db::Graph graph;
  resync(graph, {id_perms("n:old", uuid)});
  {
    const db::View outer = graph.read();
    const db::Node old = outer.find("n", "old").value();
    EXPECT_EQ(resync(graph, {id_perms("n:new", uuid)}), (db::Difference{.added = 1, .deleted = 1}));

    const db::View inner = graph.read();
    EXPECT_EQ(inner.find(uuid), old);
    EXPECT_EQ(inner.nodes("n"), std::vector{old});
    EXPECT_EQ(old.name(), "old");
    EXPECT_EQ(HeldView{graph}.close(), Items{id_perms("n:new", uuid)});
  }
  const db::View view = graph.read();
  EXPECT_EQ(view.find(uuid).value().name(), "new");
}

TEST(Versions, ACallbackSeesItsChangesAlsoOnAThreadThatHoldsAnOlderView) {
  std::function<void()> task;
  std::size_t seen = 0;
  db::Graph graph;
  const db::Feed feed = graph.subscribe(
      {}, [&](const db::Changes&) { seen = graph.read().counts().nodes; },
      [&](std::function<void()> queued) { task = std::move(queued); });
  const db::View older = graph.read();
  resync(graph, {property("n:a", "p")});
  task();
  EXPECT_EQ(seen, 1U);
  EXPECT_EQ(graph.read().counts().nodes, 0U);
}

TEST(Versions, AThreadsViewsOfTwoGraphsAreIndependent) {
  const db::Graph first;
  db::Graph second;
  const db::View view = first.read();
  resync(second, {property("n:a", "p")});
  EXPECT_EQ(second.read().counts().nodes, 1U);
}

TEST(Versions, ViewsThatCloseInAnyOrderKeepTheirStatesAndLeaveNothingPinned) {
  std::mt19937 random{1};
  db::Graph graph;
  std::list<std::pair<HeldView, Items>> held;
  const auto close_one = [&] {
    const auto chosen = std::next(held.begin(), static_cast<std::ptrdiff_t>(random() % held.size()));
    EXPECT_EQ(chosen->first.close(), chosen->second);
    held.erase(chosen);
  };
  {
    Churn churn{graph, 1};
    for (int round = 0; round < 300; ++round) {
      churn.step();
      if (random() % 3 == 0) held.emplace_back(graph, contents(graph));
      if (held.size() > 5) close_one();
    }
  }
  EXPECT_GT(graph.pinned_memory(), 0U);
  while (!held.empty()) close_one();
  EXPECT_EQ(graph.pinned_memory(), 0U);
}

TEST(Versions, AViewPinsWhatHasChangedAndAtMostOneCopyHoweverManyCommitsFollow) {
  const std::array<Items, 2> turns{mock::generate(3000), mock::generate(3000, 2)};
  db::Graph graph;
  resync(graph, turns[0]);
  HeldView view{graph};
  Items edited = turns[0];
  edited.push_back(property("domain:default-domain", "note"));
  resync(graph, edited);
  const std::size_t for_one_edit = graph.pinned_memory();
  resync(graph, {});
  const std::size_t for_all = graph.pinned_memory();
  EXPECT_GT(for_one_edit, 0U);
  EXPECT_LT(for_one_edit, for_all / 10);

  for (std::size_t round = 0; round < 10; ++round) resync(graph, turns.at(round % 2));
  EXPECT_LT(graph.pinned_memory(), for_all * 11 / 10);
  EXPECT_EQ(view.close(), sorted(turns[0]));
  EXPECT_EQ(graph.pinned_memory(), 0U);
}

TEST(Versions, NamesThatHaveComeAndGoneTakeNoMemory) {
  const auto heap = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const std::size_t empty = heap();
  db::Graph graph;
  const auto replace_names = [&](int first, int last) {
    for (int number = first; number < last; ++number) {
      const std::string name = fmt::format("a-name-of-some-length-{}", number);
      resync(graph,
             {{{name, "a"}, {}, parse_metadata(fmt::format("<contrail:p{0}><{0}/></contrail:p{0}>", name))}});
    }
    return heap();
  };
  const std::size_t warm = replace_names(0, 100);
  if (warm == empty) GTEST_SKIP() << "a sanitizer has replaced the allocator";
  EXPECT_LT(replace_names(100, 5000), warm + 20'000);
}

}  // namespace
}  // namespace ifmap_v1::test
