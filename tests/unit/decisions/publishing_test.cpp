#include <gtest/gtest.h>

#include "ifmap/protocol/marker_item.hpp"
#include "ifmap/publisher/desired_graph.hpp"
#include "ifmap/publisher/feeder.hpp"
#include "tests/support/reachable.hpp"

namespace ifmap_v1::test {
namespace {

using publisher::Publish;

TEST(DesiredGraph, ItsGoalIsWhatTheRootReachesAfterEachBatch) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    RandomDatabase database{seed};
    publisher::DesiredGraph desired{config_root()};
    desired.replace(database.graph(), 0).check();
    for (std::uint64_t generation = 1; generation < 100; ++generation) {
      const Batch batch = database.next_batch();
      if (generation % 30 != 0 || !desired.replace(database.graph(), generation))
        desired.apply(batch, generation).check();
      const publisher::Goal& goal = desired.goal().value();
      ASSERT_EQ(goal.digest, sum_of(reachable_part(database.items()))) << seed << " " << generation;
      ASSERT_EQ(goal.graph.items() + desired.unreachable_items(), database.graph().read().counts().items());
    }
  }
}

TEST(DesiredGraph, RefusesBadInputAndStaysAsItWas) {
  publisher::DesiredGraph desired{config_root()};
  const db::Item good = link("config-root:root", "a:1", "l");
  EXPECT_EQ(desired.apply({{good}}, 1).error().message, "there is no graph to change: call replace() first");
  desired.replace(db::Graph{}, 5).check();
  EXPECT_EQ(desired.apply({{good}}, 5).error().message, "generation 5 is not above the last, which is 5");
  EXPECT_FALSE(desired.replace(db::Graph{}, 4));

  db::Item broken_xml = good;
  broken_xml.metadata.value.content = "<open>";
  const Items bad{broken_xml, property("a:1", "two words"), property("a:1", "p", "\x01"),
                  db::Item{{"ip-address", "none"}, {}, good.metadata},
                  protocol::marker_item({}, config_root())};
  for (const db::Item& item : bad)
    EXPECT_TRUE(desired.apply({{good, item}}, 6).error().message.starts_with("cannot publish ")) << item;
  db::Graph of_another_root;
  resync(of_another_root, {link("a:1", "a:2", "l")});
  EXPECT_EQ(desired.replace(of_another_root, 6).error().message,
            "nothing in the graph is linked to the root config-root:root");

  desired.apply({}, 6).check();
  EXPECT_EQ(desired.goal().value().graph.items() + desired.unreachable_items(), 0);
}

TEST(DesiredGraph, RefusesWhatNoSubscriberWouldRead) {
  publisher::DesiredGraph desired{config_root(), {.max_item_size = 3000, .max_bag_values = 3}};
  const db::Item tag = in_bag(property("config-root:root", "tag"));
  const db::Item apart = in_bag(property("a:1", "tag"));
  db::Graph graph;
  resync(graph, Items(4, tag));
  EXPECT_EQ(desired.replace(graph, 1).error().message, "an item would be over the limit max-bag-values (3)");
  desired.replace(db::Graph{}, 1).check();
  desired.apply({{tag, tag, apart}}, 2).check();
  EXPECT_FALSE(desired.apply({{apart, tag, tag}}, 3));
  EXPECT_FALSE(desired.apply({{property("config-root:root", "p", std::string(3000, 'x'))}}, 3));

  const db::Item joining = link("config-root:root", "a:1", "l");
  desired.apply({{tag, joining}}, 3).check();
  EXPECT_EQ(desired.goal().value().digest, sum_of({tag, tag, tag, apart, joining}));
}

TEST(DesiredGraph, AddsUpTheValuesOfANodeOrALinkAsAServerSendsThem) {
  const std::string third(2000, 'x');
  const db::Item to_a = in_bag(link("config-root:root", "a:1", "l", third));
  const Items two{property("a:1", "p", third), property("a:1", "q", third), to_a, to_a};
  const db::Item one_more = property("a:1", "r", third);
  publisher::DesiredGraph desired{config_root(), {.max_item_size = 6000}};
  db::Graph graph;
  resync(graph, {two[0], two[1], one_more, to_a});
  EXPECT_TRUE(desired.replace(graph, 1).error().message.starts_with("cannot publish a:1: no client could"));

  resync(graph, two);
  desired.replace(graph, 1).check();
  EXPECT_FALSE(desired.apply({{one_more}}, 2));
  EXPECT_FALSE(desired.apply({{to_a}}, 2));
  EXPECT_TRUE(desired.apply({{two[0]}}, 2));
  EXPECT_TRUE(desired.apply({{one_more, to_a}, {property("a:1", "q"), to_a}}, 3));
}

/// Carries requests out on a graph, and tells the copy of each as a subscription would.
class ModelServer {
 public:
  void carry_out(const Publish& publish, publisher::ServerCopy& copy) {
    const bool deletes = publish.kind == Publish::Kind::deletes;
    for (const db::Item& item : sorted(publish.items)) {
      for (const db::Item& value : deletes ? values_named(item) : Items{item}) {
        (stage_.*(deletes ? &db::Stage::remove : &db::Stage::update))(value);
        copy.apply({deletes ? EntryKind::deleted : EntryKind::updated, value, {}, "us"});
      }
    }
    stage_.commit();
  }

  [[nodiscard]] Items items() const { return contents(graph_); }

 private:
  [[nodiscard]] Items values_named(const db::Item& item) const {
    Items values = items();
    std::erase_if(values, [&](const db::Item& held) {
      return held.node != item.node || held.peer != item.peer || held.metadata.name != item.metadata.name;
    });
    return values;
  }

  db::Graph graph_;
  db::Stage stage_{graph_};
};

TEST(Rounds, ReachTheGoalInBoundedRequestsAndCutNothingOffOnTheWay) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    RandomDatabase database{seed};
    publisher::DesiredGraph desired{config_root()};
    desired.replace(database.graph(), 0).check();
    publisher::ServerCopy copy{desired.goal().value(), config_root(), "us"};
    ModelServer server;
    const std::size_t request_size = seed % 2 == 0 ? 1 : 1500;
    for (std::uint64_t generation = 1; generation < 60; ++generation) {
      desired.apply(database.next_batch(), generation).check();
      if (generation % 3 == 0) continue;
      copy.move_to(desired.goal().value());
      for (publisher::Round round{copy, request_size}; round.has_more();) {
        const Publish publish = round.next();
        ASSERT_TRUE(publish.items.size() == 1 || publish.request.to_xml("id").size() <= request_size);
        server.carry_out(publish, copy);
        ASSERT_TRUE(round.rewrites_a_bag() || reachable_part(server.items()) == server.items()) << seed;
      }
      ASSERT_EQ(server.items(), reachable_part(database.items())) << seed;
      ASSERT_TRUE(copy.mirror().agrees());
    }
  }
}

TEST(Feeder, GivesUpOnAServerThatDoesNotKeepWhatItIsSentAndSetsNoMarker) {
  publisher::DesiredGraph desired{config_root()};
  db::Graph graph;
  resync(graph, {property("config-root:root", "label", "sent")});
  desired.replace(graph, 1).check();
  publisher::Feeder feeder{{}, "a", 1};
  feeder.on_goal(desired.goal().value());

  int subscriptions = 0;
  const TimePoint start{std::chrono::hours{1}};
  for (TimePoint now = start; now < start + std::chrono::minutes{10}; now += std::chrono::milliseconds{100}) {
    for (const publisher::Action& action : feeder.advance(now)) {
      if (std::holds_alternative<publisher::Subscribe>(action)) {
        ++subscriptions;
        feeder.on_subscribed("us");
        feeder.on_reply_end(true, now);
      } else if (std::holds_alternative<publisher::Probe>(action)) {
        feeder.on_answer({now}, now);
      } else if (const auto* publish = std::get_if<Publish>(&action)) {
        ASSERT_EQ(publish->items.front().metadata.name, "label");
        feeder.on_acknowledged(now);
        feeder.on_entries(
            std::array{Entry{EntryKind::updated, property("config-root:root", "label", "kept"), {}, "us"}});
        feeder.on_reply_end(false, now);
      }
    }
  }
  EXPECT_EQ(feeder.status().last_error.value().message,
            "it does not keep what it is sent, such as label of config-root:root");
  EXPECT_GT(subscriptions, 1);
  EXPECT_LT(subscriptions, 20);
}

}  // namespace
}  // namespace ifmap_v1::test
