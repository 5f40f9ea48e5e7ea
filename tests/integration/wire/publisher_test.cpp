#include "ifmap/publisher.hpp"

#include "ifmap/publisher/core.hpp"
#include "ifmap/snapshot.hpp"
#include "tests/support/reachable.hpp"
#include "tests/support/relayed.hpp"

namespace ifmap_v1::test {
namespace {

using Step = PublishedServer::State;

PublisherOptions publishing_to(std::initializer_list<const mock::Server*> servers) {
  const ClientOptions client = options_for(servers);
  return {client.servers, "publisher", "password", client.tls, config_root(), "prod", 100ms};
}

void publish(Publisher& publisher, const Items& items, std::uint64_t generation) {
  db::Graph graph;
  resync(graph, items);
  publisher.replace(graph, generation).check();
}

bool comes_to(const Publisher& publisher, const std::function<bool(const PublishedServer&)>& holds,
              std::size_t server = 0) {
  return eventually([&] { return holds(publisher.status().servers.at(server)); });
}

Snapshot snapshot_from(const mock::Server& server) {
  ClientOptions options = options_for({&server});
  options.user = "reader";
  return fetch(options, {.require_complete = true, .timeout = patience}).value();
}

TEST(Publisher, KeepsBothDialectsEqualToARandomDatabaseAndAClientSeesOnlyWholeGenerations) {
  mock::Server stock;
  const mock::Server juniper{{.dialect = mock::Dialect::juniper}};
  PublisherOptions options = publishing_to({&juniper, &stock});
  options.max_request_size = 1200;
  Publisher publisher{options};
  RandomDatabase database{1};
  publisher.replace(database.graph(), 0).check();

  Observed<std::set<std::uint64_t>> whole;
  whole.set({0});
  ClientOptions without_holds = options_for({&juniper});
  without_holds.max_delete_percent = 100;
  WatchedClient client{without_holds};
  const db::Feed feed = client->graph().subscribe({}, [&](const db::Changes& /*changes*/) {
    const db::Digest seen = sum_of(client.items());
    EXPECT_TRUE(whole.get().contains(seen.sum));
  });
  for (std::uint64_t generation = 1; generation <= 150; ++generation) {
    const Batch batch = database.next_batch();
    const Items expected = reachable_part(database.items());
    whole.change([&](std::set<std::uint64_t>& sums) { sums.insert(sum_of(expected).sum); });
    publisher.apply(batch, generation).check();
    if (generation % 50 == 20) stock.restart();
    if (generation % 3 != 0) continue;
    ASSERT_TRUE(publisher.wait_until_published(patience)) << generation;
    ASSERT_TRUE(client.comes_to_hold(expected)) << generation;
    if (generation % 30 != 0) continue;
    const Snapshot taken = snapshot_from(stock);
    ASSERT_EQ(contents(taken.graph), expected);
    ASSERT_EQ(taken.marker, (Marker{"prod", generation, sum_of(expected)}));
  }
  EXPECT_EQ(client->status().counters.sessions_opened, 1);
}

TEST(Publisher, AMovedMachineIsNeverOnTwoRoutersOrOnNone) {
  const mock::Server server{{.dialect = mock::Dialect::juniper}};
  const auto on = [](std::uint64_t router) {
    return link("router:" + std::to_string(router % 2), "vm:1", "hosts");
  };
  Publisher publisher{publishing_to({&server})};
  publish(publisher,
          {link("config-root:root", "router:0", "has"), link("config-root:root", "router:1", "has"), on(0)},
          0);
  WatchedClient client{options_for({&server})};
  ASSERT_TRUE(client->wait_until_synced(patience));
  const db::Feed feed = client->graph().subscribe(
      {}, [&](const db::Changes& /*changes*/) { EXPECT_EQ(client->graph().read().counts().links, 3); });
  for (std::uint64_t generation = 1; generation <= 20; ++generation) {
    publisher.apply({{on(generation)}, {on(generation - 1)}}, generation).check();
    ASSERT_TRUE(eventually([&] { return client->status().marker.value().generation == generation; }));
  }
  EXPECT_EQ(client.committed(), (db::Difference{23, 0, 20}));
}

TEST(Publisher, RefillsAServerThatDiesInABatchAndTheClientSeesNothingOfThat) {
  mock::Server server;
  const Items items = mock::generate(2000);
  Publisher publisher{publishing_to({&server})};
  publish(publisher, items, 1);
  WatchedClient client{options_for({&server})};
  ASSERT_TRUE(client.reaches(State::synced, server));

  server.inject({mock::Fault::Kind::hang, "publish"});
  Items shorter{items.begin(), items.end() - 50};
  shorter.push_back(property("config-root:root", "new"));
  publish(publisher, shorter, 2);
  ASSERT_TRUE(server.wait_until([](const mock::Counters& now) { return now.faults > 0; }, patience));
  server.stop();
  ASSERT_TRUE(comes_to(publisher, [](const PublishedServer& now) { return now.last_error.has_value(); }));
  publish(publisher, items, 3);
  server.heal();
  server.start();
  ASSERT_TRUE(client.reaches(State::synced, server));
  EXPECT_EQ(client->status().marker.value().generation, 3);
  EXPECT_EQ(client.committed(), (db::Difference{2000, 0, 0}));
}

TEST(Publisher, AServerThatHasBeenLostNoLongerCountsAsPublished) {
  mock::Server server;
  Publisher publisher{publishing_to({&server})};
  publish(publisher, {}, 1);
  ASSERT_TRUE(publisher.wait_until_published(patience));
  server.stop();
  ASSERT_TRUE(comes_to(publisher, [](const PublishedServer& now) { return now.failures > 0; }));
  EXPECT_FALSE(publisher.wait_until_published({}));
}

TEST(Publisher, AHungServerDelaysNoOtherAndGetsOnlyTheLastGeneration) {
  mock::Server hung;
  const mock::Server sound;
  hung.inject({mock::Fault::Kind::hang, "handshake"});
  Publisher publisher{publishing_to({&hung, &sound})};
  for (std::uint64_t generation = 1; generation <= 20; ++generation) {
    publish(publisher, {property("config-root:root", "p", std::to_string(generation))}, generation);
    ASSERT_TRUE(
        comes_to(publisher, [&](const PublishedServer& now) { return now.generation == generation; }, 1));
  }
  EXPECT_FALSE(publisher.wait_until_published({}));
  hung.heal();
  hung.restart();
  ASSERT_TRUE(publisher.wait_until_published(patience));
  EXPECT_EQ(publisher.status().servers[0].requests, 2);
}

TEST(Publisher, LeavesOthersItemsAloneAndSetsADigestOnlyWhileThereAreNone) {
  mock::Server server;
  const db::Item their_label = property("config-root:root", "label", "theirs");
  const db::Item their_tag = in_bag(property("config-root:root", "tag", "theirs"));
  const db::Item our_label = property("config-root:root", "label", "ours");
  const db::Item our_tag = in_bag(property("config-root:root", "tag", "ours"));
  server.publish(Items{their_label, their_tag});
  Publisher publisher{publishing_to({&server})};
  const db::Item our_link = link("config-root:root", "domain:d", "config-root-domain");
  publish(publisher, {our_link, our_label, our_tag, our_tag}, 1);
  ASSERT_TRUE(publisher.wait_until_published(patience));
  publisher.apply({.deletes = {our_tag}}, 2).check();
  ASSERT_TRUE(publisher.wait_until_published(patience));
  WatchedClient client{options_for({&server})};
  ASSERT_TRUE(client.comes_to_hold({our_link, their_label, their_tag, our_tag}));
  EXPECT_EQ(publisher.status().servers[0].others_items, 2);
  EXPECT_EQ(publisher.status().servers[0].contested_items, 1);

  const auto has_digest = [&] { return client->status().marker.value_or(Marker{}).digest.has_value(); };
  EXPECT_FALSE(has_digest());
  server.purge();
  ASSERT_TRUE(eventually(has_digest));
  EXPECT_EQ(client.items(), sorted({our_link, our_label, our_tag}));
  EXPECT_EQ(publisher.status().servers[0].contested_items, 0);

  server.publish(Items{their_tag});
  ASSERT_TRUE(client.comes_to_hold({our_link, our_label, our_tag, their_tag}));
}

TEST(Publisher, WithCautionItStandsBackWhileThereAreOthersItemsAndKeepsItsDigest) {
  mock::Server server;
  const Items items = mock::generate(100);
  db::Graph graph;
  resync(graph, items);
  publisher::Core cautious{publishing_to({&server}), {.heeds_objections = true}};
  cautious.replace(graph, 1).check();
  WatchedClient client{options_for({&server})};
  ASSERT_TRUE(client.comes_to_hold(items));

  server.publish(Items{property("config-root:root", "theirs")});
  ASSERT_TRUE(eventually([&] {
    return cautious.findings().front().value().objection == "it holds items of another publisher";
  }));
  cautious.apply({}, 2).check();
  ASSERT_TRUE(client.reaches(State::waiting, server, "digest"));
  EXPECT_EQ(client->status().sessions.at(0).marker, (Marker{"prod", 1, sum_of(items)}));

  server.restart();
  ASSERT_TRUE(cautious.wait_until_published(patience));
  ASSERT_TRUE(client.reaches(State::synced, server));
  EXPECT_EQ(client.committed(), (db::Difference{100, 0, 0}));
}

TEST(Publisher, DeletesWhatAnEarlierRunHasLeftOutOfSight) {
  const mock::Server server;
  const db::Item tag = in_bag(property("a:1", "tag", "x"));
  session_with(server).publish(Items{property("a:1", "old"), tag}).check();
  const Items items{link("config-root:root", "a:1", "l"), tag};
  Publisher publisher{publishing_to({&server})};
  publish(publisher, items, 1);
  WatchedClient client{options_for({&server})};
  ASSERT_TRUE(client->wait_until_synced(patience));
  EXPECT_EQ(client.items(), sorted(items));
}

TEST(Publisher, TakesValuesInAnyFormAndWarnsOfWhatTheRootDoesNotReach) {
  const mock::Server server;
  Observed<std::string> log;
  PublisherOptions options = publishing_to({&server});
  options.on_log = [&](LogLevel, std::string_view line) {
    log.change([&](std::string& all) { all += line; });
  };
  Publisher publisher{options};
  db::Item untidy{config_root(), db::NodeId{"ip-address", "2001:DB8::7"}, contrail_metadata("l")};
  untidy.metadata.value = {" b='2' a='1'", "\n  <x></x>\n"};
  publish(publisher, {untidy, property("a:1", "p")}, 1);
  EXPECT_EQ(snapshot_from(server).graph.read().digest(), publisher.status().digest);
  EXPECT_EQ(publisher.status().unreachable_items, 1);
  EXPECT_TRUE(log.becomes([](const std::string& all) {
    return mentions(all, "the root does not reach 1 of the items, so they are not published; one is at a:1");
  }));
}

TEST(Publisher, NamesWhyAServerCannotBeFed) {
  const mock::Server embedded{{.dialect = mock::Dialect::embedded}};
  const mock::Server strict{{.users = {{"publisher", "another"}}}};
  Publisher publisher{publishing_to({&embedded, &strict})};
  publish(publisher, {}, 1);
  const auto has_failed = [](const PublishedServer& now) { return now.failures > 1; };
  ASSERT_TRUE(comes_to(publisher, has_failed, 0) && comes_to(publisher, has_failed, 1));
  const PublisherStatus status = publisher.status();
  EXPECT_TRUE(mentions(status.servers[0].last_error.value().message, "Contrail's embedded server"));
  EXPECT_EQ(embedded.counters().subscriptions, 0);
  EXPECT_EQ(status.servers[1].last_error.value().cause, Cause::unauthorized);
  EXPECT_EQ(status.servers[1].state, Step::connecting);

  EXPECT_THROW(Publisher{publishing_to({})}, std::invalid_argument);
  EXPECT_THROW(Publisher{publishing_to({&strict, &strict})}, std::invalid_argument);
}

TEST(DigestOnTheWire, ADeleteThatTheServerDoesNotReportIsCaught) {
  mock::Server server{{.dialect = mock::Dialect::juniper}};
  Items items = mock::generate(200);
  fill(server, items, {"prod", 1, sum_of(items)});
  WatchedClient client{options_for({&server})};
  ASSERT_TRUE(client.reaches(State::synced, server));

  // This dialect loses a delete that shares its publish with an update.
  protocol::Request mixed = protocol::publish_deletes(Items{items.back()});
  items.back() = property("config-root:root", "new");
  mixed.content += protocol::publish_updates(Items{items.back()}, Lifetime::forever).content;
  RawSession{server.url(), {"publisher", "password"}}.ask(mixed);
  server.mark({"prod", 2, sum_of(items)});
  ASSERT_TRUE(client.comes_to_hold(items));
  EXPECT_TRUE(client.logs("subscribing afresh"));
  EXPECT_EQ(client.committed(), (db::Difference{201, 0, 1}));
}

TEST(DigestOnTheWire, TheRelayAndTheCacheCarryIt) {
  const mock::Server server;
  const Items items = mock::generate(200);
  Publisher publisher{publishing_to({&server})};
  publish(publisher, items, 1);
  const Relayed relay{options_for({&server})};
  ClientOptions options = relay.downstream();
  options.cache = relay.scratch.path() / "cache";
  const Items shorter{items.begin(), items.end() - 5};
  {
    WatchedClient client{options};
    ASSERT_TRUE(client.comes_to_hold(items));
    publish(publisher, shorter, 2);
    ASSERT_TRUE(client.comes_to_hold(shorter));
  }
  const Client restarted{options};
  EXPECT_EQ(restarted.status().marker, (Marker{"prod", 2, sum_of(shorter)}));
  EXPECT_EQ(restarted.graph().read().digest(), sum_of(shorter));
}

}  // namespace
}  // namespace ifmap_v1::test
