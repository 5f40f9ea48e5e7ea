// What a cache knows after a kill. A copy of its files while its client runs is what a kill would leave.

#include <boost/algorithm/string/replace.hpp>
#include <sys/resource.h>

#include "ifmap/client/cache_file.hpp"
#include "tests/support/reachable.hpp"
#include "tests/support/relayed.hpp"

namespace ifmap_v1::test::journal {
namespace {

namespace fs = std::filesystem;

class Journal : public testing::Test {
 protected:
  Journal() {
    fill(server, items, {"prod", 1});
    relay.emplace(options_with(running));
    EXPECT_TRUE(relay->serves());
    ClientOptions credulous = relay->downstream();
    credulous.end_of_rib = EndOfRib::none;
    EXPECT_TRUE(subscriber.emplace(credulous).comes_to_hold(items));
  }

  [[nodiscard]] ClientOptions options_with(const Scratch& directory) const {
    ClientOptions options = options_for({&server});
    options.cache = directory.path() / "cache";
    options.cache_interval = 24h;
    return options;
  }

  void add(const db::Item& item, const Marker& marker) {
    items.push_back(item);
    fill(server, {item}, marker);
    ASSERT_TRUE(eventually([&] { return (*subscriber)->status().marker == marker; }));
    ASSERT_TRUE(subscriber->comes_to_hold(items));
  }

  void kill() const {
    fs::copy(running.path(), left.path(), fs::copy_options::recursive | fs::copy_options::overwrite_existing);
  }

  struct Found {
    Items items;
    sync::Provenance provenance;
  };
  [[nodiscard]] Found load() const {
    db::Graph graph;
    client::CacheFile file{left.path() / "cache", config_root()};
    const sync::Provenance provenance = file.load(graph, [](const std::string&) {}).value().provenance;
    return {contents(graph), provenance};
  }

  [[nodiscard]] std::string journal() const { return file_text(left.path() / "cache.journal"); }

  Items items = mock::generate(100);
  mock::Server server;
  Scratch running;
  Scratch left;
  std::optional<Relayed> relay;
  std::optional<WatchedClient> subscriber;
};

TEST_F(Journal, HasEveryKindOfChangeThatASubscriberHasGot) {
  db::Item in_a_bag = property("config-root:root", "bag", "1");
  in_a_bag.metadata.cardinality = db::Cardinality::multi;
  add(in_a_bag, {"prod", 2});
  add(in_a_bag, {"prod", 3});
  add(link("config-root:root", "odd:12:3\u00e9", "odd", "4:five"), {"prod", 4});
  const Items removed{in_a_bag, items.back()};
  items.resize(items.size() - 3);
  server.remove(removed);
  add(property("config-root:root", "last"), {"prod", 5});
  kill();

  const Found found = load();
  EXPECT_EQ(found.items, sorted(items));
  EXPECT_EQ(found.provenance.marker, (Marker{"prod", 5}));
  EXPECT_FALSE(found.provenance.may_be_behind);
  EXPECT_FALSE(found.provenance.past.empty());
}

TEST_F(Journal, GoesOnAfterARestartAndDropsHalfARecord) {
  add(property("config-root:root", "first"), {"prod", 2});
  kill();
  std::ignore = left.file("cache.journal", journal() + "700:half of a rec");
  EXPECT_FALSE(load().provenance.may_be_behind);

  subscriber.reset();
  relay.reset();
  items.push_back(property("config-root:root", "second"));
  fill(server, {items.back()}, {"prod", 3});
  ASSERT_TRUE(WatchedClient{options_with(left)}.comes_to_hold(items));
  EXPECT_EQ(load().items, sorted(items));
  EXPECT_FALSE(load().provenance.may_be_behind);
}

TEST_F(Journal, ThatIsMissingDamagedOrOfAnotherBootLeavesTheCacheBehind) {
  add(property("config-root:root", "note", "genuine"), {"prod", 2});
  kill();
  const std::string whole = journal();
  client::JournalHeader header = client::read_header(whole);
  header.state = "another boot";
  for (const std::string& text : {std::string{}, boost::replace_all_copy(whole, "genuine", "altered"),
                                  bytes_of(header) + whole.substr(client::JournalHeader::size)}) {
    std::ignore = left.file("cache.journal", text);
    EXPECT_TRUE(load().provenance.may_be_behind);
  }
}

TEST_F(Journal, OnAFullDiskSaysThatItIsBehindAndKeepsTheGeneration) {
  const Items first = items;
  const auto with_a_digest = [](const Items& all, std::uint64_t generation) {
    return Marker{"prod", generation, sum_of(all)};
  };
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit only_the_header{client::JournalHeader::size, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &only_the_header);
  add(property("config-root:root", "second"), {"prod", 2});
  const Items second = items;
  Items third = items;
  third.push_back(property("config-root:root", "third"));
  add(third.back(), with_a_digest(third, 3));
  EXPECT_TRUE(eventually([&] { return mentions(relay->client->status().cache_problem, "File too large"); }));
  setrlimit(RLIMIT_FSIZE, &usual);
  kill();
  subscriber.reset();
  relay.reset();

  server.restart(second);
  server.mark(with_a_digest(second, 2));
  Relayed again{options_with(left), {.serve_cache = true}};
  ASSERT_TRUE(again.client.reaches(State::waiting, server, "and the graph at 3"));
  EXPECT_EQ(again.client.items(), sorted(first));
  EXPECT_FALSE(again.open());
  fill(server, third, with_a_digest(third, 3));
  EXPECT_TRUE(again.serves());
}

TEST_F(Journal, IsNotWrittenByASecondProcess) {
  ClientOptions second = options_with(running);
  second.user = "another";
  WatchedClient client{second};
  add(property("config-root:root", "note"), {"prod", 2});
  EXPECT_TRUE(client.logs("another process is using it"));
  kill();
  EXPECT_EQ(load().items, sorted(items));
  EXPECT_FALSE(load().provenance.may_be_behind);
}

}  // namespace
}  // namespace ifmap_v1::test::journal
