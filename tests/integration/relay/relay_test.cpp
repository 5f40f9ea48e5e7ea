// What a relay serves, and when.

#include <cstdlib>

#include <boost/algorithm/string/replace.hpp>

#include "ifmap/protocol/xml.hpp"
#include "ifmap/snapshot.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/relayed.hpp"

namespace ifmap_v1::test::relaying {
namespace {

class Relay : public testing::Test {
 protected:
  Items items = mock::generate(3000);
  mock::Server upstream;
};

ClientOptions in_quiet_mode(ClientOptions options) {
  options.end_of_rib = EndOfRib::quiet;
  options.quiet_period = 200ms;
  return options;
}

TEST_F(Relay, AChainOfTwoPassesOnTheGraphItsChangesAndItsMarker) {
  fill(upstream, items, {"prod", 7});
  const Relayed first{options_for({&upstream})};
  const Relayed second{first.downstream()};
  WatchedClient last{second.downstream()};
  ASSERT_TRUE(last.comes_to_hold(items));
  EXPECT_TRUE(eventually([&] { return last->status().marker == Marker{"prod", 7}; }));

  upstream.remove({&items.back(), 1});
  items.back() = property("config-root:root", "note", "new");
  fill(upstream, {items.back()}, {"prod", 8});
  ASSERT_TRUE(last.comes_to_hold(items));
  EXPECT_TRUE(eventually([&] { return last->status().marker == Marker{"prod", 8}; }));
  EXPECT_EQ(last->status().counters.committed, (db::Difference{3001, 0, 1}));
}

TEST_F(Relay, RefusesSessionsUntilAGraphIsConfirmed) {
  upstream.publish(items);
  Relayed relay{options_for({&upstream})};
  ASSERT_TRUE(relay.client.reaches(State::waiting, upstream));
  const Result<Session> early = relay.open();
  ASSERT_FALSE(early);
  EXPECT_EQ(early.error().code, "SystemError");
  EXPECT_TRUE(mentions(early.error().message, "no confirmed graph yet: no end-of-RIB marker"));
  upstream.mark();
  ASSERT_TRUE(relay.serves());
  EXPECT_TRUE(relay.open());
}

TEST_F(Relay, ASubscriberThatBelievesAnythingLosesNothingInARefillOrAPurge) {
  fill(upstream, items);
  Relayed relay{options_for({&upstream})};
  ASSERT_TRUE(relay.serves());
  ClientOptions credulous = relay.downstream();
  credulous.end_of_rib = EndOfRib::none;
  WatchedClient subscriber{credulous};
  ASSERT_TRUE(subscriber.comes_to_hold(items));

  upstream.restart(std::span{items}.first(1500));
  ASSERT_TRUE(relay.client.reaches(State::waiting, upstream));
  EXPECT_EQ(contents(fetch(credulous)->graph), sorted(items));
  fill(upstream, items);
  ASSERT_TRUE(relay.client.reaches(State::synced, upstream));
  upstream.purge();
  ASSERT_TRUE(relay.client.reaches(State::waiting, upstream));
  items.push_back(property("config-root:root", "note", "last"));
  fill(upstream, items);
  ASSERT_TRUE(subscriber.comes_to_hold(items));
  EXPECT_EQ(subscriber.committed(), (db::Difference{3001, 0, 0}));
  EXPECT_EQ(subscriber->status().counters.sessions_opened, 1U);
}

TEST_F(Relay, MakesUpNoMarkerForAGraphThatSilenceHasConfirmed) {
  upstream.publish(items);
  const Relayed relay{in_quiet_mode(options_for({&upstream}))};
  ASSERT_TRUE(relay.serves());
  EXPECT_EQ(relay.open()->marker().value(), std::nullopt);
  upstream.mark({"prod", 7});
  EXPECT_TRUE(eventually([&] { return relay.open()->marker().value() == Marker{"prod", 7}; }));
}

TEST_F(Relay, OurOwnClientNeedsNoMarkerAndHoldsNoMassDeleteAgain) {
  upstream.publish(items);
  Relayed relay{in_quiet_mode(options_for({&upstream}))};
  WatchedClient subscriber{relay.downstream()};
  ASSERT_TRUE(subscriber.comes_to_hold(items));
  EXPECT_TRUE(eventually([&] { return subscriber->status().ground == Ground::quiet; }));

  upstream.remove(std::span{items}.last(2000));
  items.resize(1000);
  ASSERT_TRUE(eventually([&] { return bool{relay.client->release(upstream.url(), 2000)}; }));
  EXPECT_TRUE(subscriber.comes_to_hold(items));
}

TEST_F(Relay, OurOwnClientSeesThatItIsCutOffAndMovesToAFresherOne) {
  mock::Server other;
  fill(upstream, items);
  fill(other, items);
  const Relayed first{options_for({&upstream})};
  ASSERT_TRUE(first.serves());
  const Relayed second{options_for({&other})};
  ClientOptions options = impatient(first.downstream());
  WatchedClient alone{options};
  options.servers.push_back(second.server.url());
  options.tls.pins.push_back(second.server.status().pin);
  WatchedClient with_a_choice{options};
  ASSERT_TRUE(alone.comes_to_hold(items) && with_a_choice.comes_to_hold(items));

  upstream.restart();
  items.push_back(property("config-root:root", "note", "only on the other"));
  other.publish({&items.back(), 1});
  EXPECT_TRUE(with_a_choice.comes_to_hold(items));
  EXPECT_TRUE(
      eventually([&] { return alone->status().doubt == Doubt::stale && alone->status().stale_since; }));
  fill(upstream, items);
  EXPECT_TRUE(
      eventually([&] { return alone->status().state == State::synced && !alone->status().stale_since; }));
}

TEST_F(Relay, AQuietSubscriberGoesOnWhenTheMarkerHasGone) {
  fill(upstream, items);
  const Relayed relay{in_quiet_mode(options_for({&upstream}))};
  WatchedClient subscriber{in_quiet_mode(relay.downstream())};
  ASSERT_TRUE(subscriber.comes_to_hold(items));
  items.push_back(property("config-root:root", "note", "unmarked"));
  upstream.restart(items);
  ASSERT_TRUE(subscriber.comes_to_hold(items));
  EXPECT_TRUE(eventually([&] { return !subscriber->status().marker; }));
}

// The other server is truthfully at 8, and lacks an item that came after that marker.
TEST_F(Relay, AChangeAfterTheMarkerIsNotPassedOffAsPartOfIt) {
  mock::Server other;
  fill(upstream, items, {"prod", 7});
  fill(other, items, {"prod", 8});
  auto relay = std::make_unique<Relayed>(options_for({&upstream}));
  ASSERT_TRUE(relay->serves());
  RawSession slow{relay->server.url(), Relayed::login()};
  slow.subscribe();
  slow.poll();
  upstream.mark({"prod", 8});
  items.push_back(property("config-root:root", "note", "after the marker"));
  upstream.publish({&items.back(), 1});
  ASSERT_TRUE(relay->comes_to([](const RelayStatus& now) { return now.subscribers.at(0).backlog == 1; }));
  const std::string merged = slow.poll();
  EXPECT_LT(merged.find(R"(generation="8")"), merged.find("after the marker"));

  ClientOptions options = relay->downstream();
  options.servers.push_back(other.url());
  options.tls.pins.push_back(other.certificate().pin);
  WatchedClient subscriber{options};
  ASSERT_TRUE(subscriber.comes_to_hold(items));
  relay.reset();
  EXPECT_TRUE(subscriber.reaches(State::waiting, other, "behind"));
}

TEST_F(Relay, ServesACacheOnlyWhenToldTo) {
  const Scratch scratch;
  ClientOptions options = options_for({&upstream});
  options.cache = scratch.path() / "cache";
  fill(upstream, items, {"prod", 7});
  ASSERT_TRUE(WatchedClient{options}.reaches(State::synced, upstream));
  upstream.restart();
  {
    Relayed careful{options};
    ASSERT_TRUE(careful.client.reaches(State::waiting, upstream));
    EXPECT_FALSE(careful.open());
  }
  const Relayed bold{options, {.serve_cache = true}};
  ASSERT_TRUE(bold.serves());
  EXPECT_EQ(contents(fetch(bold.downstream())->graph), sorted(items));
}

TEST_F(Relay, ServesAClientThatWasSyncedBeforeItAndLeavesLocalItemsOut) {
  fill(upstream, items);
  Client client{options_for({&upstream})};
  client.local().add({config_root(), parse_node("agent:1"), contrail_metadata("local-tie")});
  client.start();
  ASSERT_TRUE(client.wait_until_synced(patience));
  const relay::Server server{client, {.no_login = true}};
  const Result<Snapshot> snapshot =
      fetch({.servers = {server.url()}, .tls = {.insecure = true}, .retry_delay = 10ms}, {true, patience});
  EXPECT_EQ(contents(snapshot->graph), sorted(items));
}

TEST_F(Relay, DoesNotFollowItself) {
  fill(upstream, items);
  class Listed : public discovery::Source {
   public:
    void start(Listener given) override { listener.set(given); }
    void stop() override {}
    void refresh() override {}
    Observed<Listener> listener;
  };
  const auto source = std::make_shared<Listed>();
  Relayed relay{{.discovery = source, .user = "relay", .tls = {.insecure = true}, .retry_delay = 10ms},
                {.no_login = true}};
  ASSERT_TRUE(source->listener.becomes([](const auto& listener) { return bool{listener.on_listing}; }));
  source->listener.get().on_listing({{{upstream.url()}}});
  ASSERT_TRUE(relay.serves());
  source->listener.get().on_listing({{{relay.server.url()}}});
  EXPECT_TRUE(relay.client.logs("this is the relay that this client feeds"));
}

TEST_F(Relay, SearchesFindWhatTheMockFinds) {
  fill(upstream, items);
  const Relayed relay{options_for({&upstream})};
  ASSERT_TRUE(relay.serves());
  Session direct = session_with(upstream, "reader");
  Session relayed = relay.open().value();
  const db::NodeId start = items[1500].node;
  const std::vector<MetadataName> names{{"config-root-domain"}, {"domain-project"}};
  for (const Query& query :
       {Query{}, Query{.max_depth = 0}, Query{start, 1}, Query{start, 3}, Query{start, 255},
        Query{.follow = names}, Query{.max_depth = 10, .follow = names, .report = names},
        Query{.report = {{"id-perms"}}}}) {
    const Items expected = items_in(direct.search(query).value());
    EXPECT_FALSE(expected.empty());
    EXPECT_EQ(items_in(relayed.search(query).value()), expected);
  }
  EXPECT_TRUE(relayed.search({parse_node("no:such")})->empty());
}

TEST_F(Relay, SubscriptionsComeAndGoWithinASession) {
  const db::Item far = property("b:1", "note", "far");
  fill(upstream, {link("config-root:root", "a:1", "tie"), link("a:1", "b:1", "tie"), far});
  const Relayed relay{options_for({&upstream})};
  ASSERT_TRUE(relay.serves());
  Session session = relay.open().value();
  ASSERT_TRUE(session.subscribe("near", {.max_depth = 1, .report = {{"note"}}}));
  ASSERT_TRUE(session.subscribe("far", {parse_node("b:1"), 0}));
  EXPECT_EQ(items_in(session.poll(patience).value()), Items{far});
  ASSERT_TRUE(session.unsubscribe("far"));
  EXPECT_EQ(session.unsubscribe("far").error().code, "Failure");

  upstream.publish(Items{link("config-root:root", "b:1", "tie")});
  const std::vector<Entry> entries = session.poll(patience).value();
  ASSERT_EQ(items_in(entries), Items{far});
  EXPECT_EQ(entries.front().subscription, "near");
  EXPECT_TRUE(session.end());
}

TEST_F(Relay, RefusesEveryWrite) {
  fill(upstream, items);
  const Relayed relay{options_for({&upstream})};
  ASSERT_TRUE(relay.serves());
  Session session = relay.open().value();
  const std::span<const db::Item> some = std::span{items}.first(2);
  for (const Result<>& write :
       {session.publish(some), session.remove(some), session.notify(some), session.purge(), session.mark({})})
    EXPECT_EQ(write.error().code, "AccessDenied");
  EXPECT_EQ(items_in(session.search({}).value()), sorted(items));
}

class RelayRecordings : public Relay {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(data)) GTEST_SKIP() << "there are no recordings";
    fill(upstream, items, {"prod", 7});
    ASSERT_TRUE(relay.serves());
  }

  std::filesystem::path data = data_directory();
  Scratch scratch;
  Relayed relay{options_for({&upstream}),
                {.users = scratch.file("users", "control-node:made-up-password\ncn1:first-secret\n")}};
};

TEST_F(RelayRecordings, ContrailControlsRequestsGetWhatItLooksFor) {
  std::string id = "S";
  const auto replay = [&](RawConnection& connection, const std::string& name) {
    const std::string recorded = file_text(data / "contrail-control" / name);
    std::string request = boost::replace_all_copy(recorded, R"(session-id="S")", "session-id=\"" + id + "\"");
    boost::replace_first(request, fmt::format("Content-length: {}", body_of(recorded).size()),
                         fmt::format("Content-length: {}", body_of(request).size()));
    connection.send(request);
    return connection.receive();
  };
  RawConnection commands{relay.server.url()};
  const std::string opened = replay(commands, "1-newSession.http");
  EXPECT_TRUE(mentions(opened, "newSessionResult") && mentions(opened, "ifmap-publisher-id=\""));
  id = session_id_in(opened);
  EXPECT_TRUE(mentions(replay(commands, "2-subscribe.http"), "subscribeReceived"));

  RawConnection polls{relay.server.url()};
  const std::string snapshot = body_of(replay(polls, "3-poll.http"));
  EXPECT_TRUE(snapshot.starts_with("<?xml version=") && mentions(snapshot, "<pollResult><searchResult"));
  EXPECT_FALSE(mentions(snapshot, "Header"));
  EXPECT_EQ(items_in(read_reply(snapshot).entries), sorted(items));
  const Items update{property("config-root:root", "note", "new")};
  upstream.publish(update);
  EXPECT_EQ(items_in(read_reply(body_of(replay(polls, "3-poll.http"))).entries), update);
}

TEST_F(RelayRecordings, EveryKindOfReplyIsValidAgainstTheBaseSchema) {
  const std::string url = relay.server.url();
  RawSession session{url, Relayed::login()};
  RawSession cramped{url, Relayed::login()};
  cramped.ask(
      {"subscribe", "", "", R"(<update name="a" max-size="1"><device><name>d</name></device></update>)"});
  std::vector<std::string> replies{session.ask(protocol::subscribe("root", {})), session.poll(),
                                   cramped.poll()};
  upstream.remove({&items.back(), 1});
  replies.push_back(session.poll());
  upstream.mark({"prod", 8});
  replies.push_back(session.poll());
  for (const protocol::Request& request :
       {protocol::search({.max_depth = 2, .report = {{"id-perms"}}}), protocol::renew_session(),
        protocol::purge_publisher("x"), protocol::end_session(),
        protocol::Request{"newSession", "", R"( max-poll-result-size="9")"}})
    replies.push_back(session.ask(request));

  for (const std::string& reply : replies) {
    const std::size_t start = reply.find("<ifmap:response>");
    std::string response = reply.substr(start, reply.find("</env:Body>") - start);
    boost::replace_first(response, ">",
                         fmt::format(R"( xmlns:ifmap="{}" xmlns:contrail="{}">)", protocol::ifmap_namespace,
                                     contrail_namespace));
    const std::string command =
        fmt::format("xmllint --noout --schema '{}' '{}'", (data / "ifmap-base-2.0.xsd").string(),
                    scratch.file("reply.xml", response).string());
    // NOLINTNEXTLINE(bugprone-command-processor,concurrency-mt-unsafe): the command is ours
    EXPECT_EQ(std::system(command.c_str()), 0) << response.substr(0, 500);
  }
}

}  // namespace
}  // namespace ifmap_v1::test::relaying
