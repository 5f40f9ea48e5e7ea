#include <deque>
#include <set>

#include <gtest/gtest.h>

#include "ifmap/mock/generator.hpp"
#include "ifmap/protocol/replica.hpp"
#include "ifmap/protocol/requests.hpp"
#include "ifmap/relay/src/jobs.hpp"
#include "tests/support/churn.hpp"
#include "tests/support/replies.hpp"

namespace ifmap_v1::test::relay_plan {
namespace {

using relay::EditionPtr;
using relay::Search;

EditionPtr edition_of(const db::Graph& graph, std::optional<Marker> marker = {}) {
  return std::make_shared<const Edition>(Edition{db::Pinned{graph}, config_root(), std::move(marker)});
}

Search everything() { return {config_root(), 255}; }

std::string xml_for(const relay::Order& order) {
  const relay::Results results = relay::plan(order, "", SIZE_MAX).value();
  relay::ResultsReader reader{results};
  std::string xml;
  while (reader.read(xml)) {
  }
  EXPECT_EQ(xml.size(), results.size);
  return xml;
}

std::vector<Entry> entries_for(const relay::Order& order) {
  const Read read = read_reply(envelope("<pollResult>" + xml_for(order) + "</pollResult>"));
  read.reply.check();
  return read.entries;
}

/// A subscriber's own copy, built from replies alone.
class Copy {
 public:
  explicit Copy(Search search) : search_{std::move(search)} {}

  /// Returns how many values it was sent.
  std::size_t catch_up(const EditionPtr& latest) {
    const std::vector<Entry> entries = entries_for({std::exchange(known_, latest), latest, search_, "name"});
    for (const Entry& entry : entries) replica_.apply(entry);
    replica_.stage.commit();
    return entries.size();
  }

  [[nodiscard]] Items items() const { return contents(graph_); }
  [[nodiscard]] std::optional<Marker> marker() const { return replica_.marker.marker(); }
  [[nodiscard]] const Search& search() const { return search_; }

 private:
  Search search_;
  EditionPtr known_;
  db::Graph graph_;
  protocol::Replica replica_{graph_, config_root()};
};

/// What a search finds, the slow way.
Items found_in(const Items& all, const Search& search) {
  if (search == everything()) return all;
  std::set<db::NodeId> reached{search.start};
  std::set<db::NodeId> left_from;
  const auto is_followed = [&](const db::Item& item) {
    return item.peer && search.follow.passes(item.metadata.name, item.metadata.xml_namespace) &&
           (left_from.contains(item.node) || left_from.contains(*item.peer));
  };
  for (std::size_t depth = 0; depth < search.depth; ++depth) {
    left_from = reached;
    for (const db::Item& item : all) {
      if (is_followed(item)) reached.insert({item.node, *item.peer});
    }
  }
  Items found;
  std::ranges::copy_if(all, std::back_inserter(found), [&](const db::Item& item) {
    return (item.peer ? is_followed(item) : reached.contains(item.node)) &&
           search.report.passes(item.metadata.name, item.metadata.xml_namespace);
  });
  return found;
}

relay::NameFilter only(std::vector<MetadataName> names) { return {std::move(names)}; }

TEST(RelayPlan, RepliesAddUpToTheGraphHoweverRarelyASubscriberPolls) {
  for (unsigned seed = 1; seed <= 6; ++seed) {
    db::Graph graph;
    Churn churn{graph, seed};
    std::mt19937 random{seed};
    std::deque<Copy> copies;
    copies.emplace_back(everything());
    copies.emplace_back(Search{parse_node("t0:1"), 0});
    copies.emplace_back(Search{parse_node("t0:1"), 1});
    copies.emplace_back(Search{parse_node("t1:2"), 3, only({{"single0"}, {"bag1"}})});
    copies.emplace_back(Search{parse_node("t1:2"), 2, {}, only({{"single1"}, {"bag0"}})});
    for (int step = 0; step < 150; ++step) {
      churn.step();
      const EditionPtr latest = edition_of(graph);
      const Items all = contents(graph);
      for (Copy& copy : copies) {
        if (random() % 3 != 0) continue;
        copy.catch_up(latest);
        ASSERT_EQ(copy.items(), found_in(all, copy.search())) << "seed " << seed << ", step " << step;
        ASSERT_EQ(copy.catch_up(latest), 0U);
      }
    }
  }
}

TEST(RelayPlan, SendsOnlyWhatDiffersAndLooksAtLittleMore) {
  db::Graph graph;
  db::Stage stage{graph};
  Items items = mock::generate(20'000);
  items.push_back(in_bag(property("tag:a", "label", "kept")));
  for (const db::Item& item : items) stage.update(item);
  stage.commit();
  const EditionPtr before = edition_of(graph);
  stage.update(in_bag(property("tag:a", "label", "new")));
  stage.remove(items[7000]);
  stage.remove(items[9000]);
  stage.commit();
  stage.update(items[9000]);  // It returns, in another slot or the same.
  stage.commit();

  const relay::Order order{before, edition_of(graph), everything(), "root"};
  const std::vector<Entry> entries = entries_for(order);
  ASSERT_EQ(entries.size(), 2U);
  EXPECT_EQ(entries[0].kind, EntryKind::updated);
  EXPECT_EQ(entries[0].item, in_bag(property("tag:a", "label", "new")));
  EXPECT_EQ(entries[1].kind, EntryKind::deleted);
  EXPECT_EQ(Items{entries[1].item}, sorted({items[7000]}));
  EXPECT_TRUE(relay::plan(order, "", 200));
  EXPECT_FALSE(relay::plan({nullptr, before, everything()}, "", 200));
  EXPECT_FALSE(relay::plan({nullptr, before, {config_root(), 5}}, "", 200));
}

TEST(RelayJobs, ChangesAndSmallSearchesDoNotQueueBehindSnapshots) {
  db::Graph graph;
  db::Stage stage{graph};
  const Items items = mock::generate(20'000);
  for (const db::Item& item : items) stage.update(item);
  stage.commit();
  const EditionPtr before = edition_of(graph);
  for (std::size_t index = 0; index < items.size(); index += 200) stage.remove(items[index]);
  stage.commit();

  http::Loop loop;
  relay::Jobs jobs{loop, [&loop] { loop.quit(); }};
  std::vector<relay::JobPtr> snapshots;
  while (snapshots.size() < 500)
    snapshots.push_back(jobs.start({nullptr, before, everything(), std::to_string(snapshots.size())}));
  const relay::JobPtr changes = jobs.start({before, edition_of(graph), everything(), "root"});
  const relay::JobPtr search = jobs.start({nullptr, before, {config_root(), 0}});
  while (!changes->is_done || !search->is_done) loop.run();
  EXPECT_FALSE(snapshots.back()->is_done);
}

TEST(RelayPlan, AValueMayBecomeABagAndBack) {
  db::Graph graph;
  Copy copy{everything()};
  const db::Item single = property("a:1", "note", "x");
  for (const Items& items : {Items{single}, Items{in_bag(single), in_bag(single)}, Items{single}}) {
    resync(graph, items);
    copy.catch_up(edition_of(graph));
    EXPECT_EQ(copy.items(), items);
  }
}

TEST(RelayPlan, ASnapshotHasAllPropertiesOfANodeInOneItem) {
  db::Graph graph;
  resync(graph,
         {property("a:1", "one"), link("a:1", "b:1", "tie"), property("b:1", "x"), property("a:1", "two")});
  EXPECT_NE(xml_for({nullptr, edition_of(graph), everything()}).find(R"(singleValue"/><contrail:two)"),
            std::string::npos);
}

TEST(RelayPlan, TheMarkerSurvivesADeleteOfTheRootsIdPerms) {
  db::Graph graph;
  Copy copy{everything()};
  const db::Item tie = link("config-root:root", "a:1", "tie");
  resync(graph, {tie, id_perms("config-root:root", {1, 1})});
  copy.catch_up(edition_of(graph, Marker{"prod", 7}));
  EXPECT_EQ(copy.marker(), (Marker{"prod", 7}));
  resync(graph, {tie});
  copy.catch_up(edition_of(graph, Marker{"prod", 8}));
  EXPECT_EQ(copy.marker(), (Marker{"prod", 8}));
}

TEST(RelayPlan, WordsThatEndContrailsSessionAreHiddenInNamesAndValues) {
  db::Item item =
      property("network:errorResult \"401 Unauthorized\"", "note", "\"endSessionResult\" > 401 Unauthorized");
  item.metadata.value.attributes = R"( last="errorResult")";
  item.metadata.value.content += "<testResult>errorResult</testResult>";
  db::Graph graph;
  resync(graph, {item});
  const relay::Order order{nullptr, edition_of(graph), everything()};
  for (const char* word : {"errorResult", "endSessionResult", "401 Unauthorized"})
    EXPECT_EQ(xml_for(order).find(word), std::string::npos) << word;
  EXPECT_EQ(entries_for(order).at(0).item, item);
}

std::string refusal_of(const std::string& body) {
  try {
    relay::read_request(body);
    return "none";
  } catch (const relay::Refusal& refusal) {
    return std::string{refusal.code()} + ": " + refusal.what();
  }
}

TEST(RelayRequests, WhatIsNotSupportedIsRefusedByName) {
  const std::string start =
      R"(<identity name="contrail:a:1" type="other" other-type-definition="extended"/>)";
  const auto search = [&](const std::string& attributes) {
    return protocol::Request{"search", "", attributes, start}.to_xml("S");
  };
  const Items items{property("a:1", "note")};
  const std::vector<std::pair<std::string, std::string>> cases{
      {search(R"( match-links="contrail:a or contrail:b" result-filter="")"), "none"},
      {search(R"( match-links="contrail:a[@b='c']")"),
       "Failure: the relay supports only names in match-links"},
      {search(R"( result-filter="contrail:a and contrail:b")"),
       "Failure: the relay supports only names in result-"},
      {search(R"( result-filter="contrail:a or")"), "Failure: the relay supports only names"},
      {search(R"( result-filter="other:a")"), "Failure: the namespace prefix 'other' is not declared"},
      {search(R"( terminal-identifier-type="device")"),
       "Failure: the relay does not support terminal-identifier"},
      {search(R"( max-depth="-1")"), "Failure: max-depth must be a whole number, not '-1'"},
      {protocol::Request{"search", ""}.to_xml("S"), "Failure: <search> must hold one identifier"},
      {protocol::Request{"search", "", "", R"(<ip-address value="x"/>)"}.to_xml("S"),
       "InvalidIdentifier: 'x'"},
      {protocol::Request{"subscribe", ""}.to_xml("S"), "Failure: <subscribe> is empty"},
      {protocol::Request{"dump", ""}.to_xml("S"), "Failure: the relay does not support <dump>"},
      {protocol::publish_updates(items, Lifetime::forever).to_xml("S"), "AccessDenied: a relay is read-only"},
      {protocol::purge_publisher("relay").to_xml("S"), "AccessDenied: a relay is read-only"},
      {"<Envelope><Body><poll/></Body></Envelope>", "Failure: this is not a SOAP 1.2 envelope"},
      {"<a>", "Failure: broken XML"}};
  for (const auto& [body, expected] : cases) EXPECT_EQ(refusal_of(body).substr(0, expected.size()), expected);
}

}  // namespace
}  // namespace ifmap_v1::test::relay_plan
