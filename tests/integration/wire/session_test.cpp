#include "ifmap/protocol/marker_item.hpp"
#include "ifmap/session/channel.hpp"
#include "tests/support/watched_client.hpp"

namespace ifmap_v1::test {
namespace {

using mock::Dialect;
using mock::generate;

Items items_of(const Result<std::vector<Entry>>& entries, EntryKind kind = EntryKind::found) {
  Items items;
  for (const Entry& entry : entries.value()) {
    if (entry.kind == kind) items.push_back(entry.item);
  }
  return sorted(items);
}

Items chain() {
  return {link("config-root:root", "n:a", "near"), link("n:a", "n:b", "far"), property("n:b", "name", "b")};
}

TEST(Session, PublishesSearchesRemovesAndPurges) {
  const mock::Server server;
  Session session = session_with(server);
  Session other = session_with(server, "other");
  const Items theirs{property("config-root:root", "theirs")};
  other.publish(theirs).check();
  session.publish(chain()).check();
  EXPECT_EQ(items_of(session.search({})).size(), 4U);
  EXPECT_EQ(items_of(session.search({.max_depth = 1})), sorted({chain()[0], theirs[0]}));
  EXPECT_EQ(items_of(session.search({.follow = {{"far"}}})), theirs);
  EXPECT_EQ(items_of(session.search({.report = {{"name"}}})), Items{chain()[2]});

  session.remove(Items{link("n:b", "n:a", "far")}).check();
  EXPECT_EQ(items_of(session.search({.start = {"n", "b"}})), Items{chain()[2]});
  session.purge().check();
  EXPECT_EQ(items_of(session.search({})), theirs);
  EXPECT_TRUE(session.renew());
  EXPECT_TRUE(session.end());
  EXPECT_EQ(session.renew().error().code, "InvalidSessionID");
}

TEST(Session, ASubscriberHearsOfAllThatALinkJoinsOrCutsOff) {
  const mock::Server server;
  Session publisher = session_with(server);
  Session subscriber = session_with(server, "subscriber");
  subscriber.subscribe("all", {}).check();
  EXPECT_TRUE(subscriber.poll(patience)->empty());

  const Items items = chain();
  publisher.publish(std::span{items}.subspan(1)).check();
  EXPECT_TRUE(subscriber.poll(1ms)->empty());
  publisher.publish(std::span{items}.first(1), Lifetime::session).check();
  EXPECT_EQ(items_of(subscriber.poll(patience), EntryKind::updated), sorted(items));
  const Items event{in_bag(property("n:a", "event"))};
  publisher.notify(event).check();
  EXPECT_EQ(items_of(subscriber.poll(patience), EntryKind::notified), event);
  publisher.end().check();
  EXPECT_EQ(items_of(subscriber.poll(patience), EntryKind::deleted), sorted(items));
}

TEST(Session, ARefusedOrUnsendablePublishChangesNothingAndKeepsTheSession) {
  const mock::Server server;
  Session session = session_with(server);
  const db::Item single = property("config-root:root", "p");
  EXPECT_EQ(session.publish(Items{single, in_bag(single)}).error().code, "InvalidMetadata");
  EXPECT_EQ(session.publish(Items{{{"ip-address", "nowhere"}, {}, single.metadata}}).error().cause,
            Cause::bad_input);
  EXPECT_EQ(session.publish(Items{property("n:a", "p", "\x01")}).error().cause, Cause::bad_input);
  EXPECT_TRUE(session.search({})->empty());
}

TEST(Generator, IsSeededExactAndConnectedAtEverySize) {
  EXPECT_EQ(generate(300, 7), generate(300, 7));
  EXPECT_NE(generate(300, 7), generate(300, 8));
  mock::Server server;
  Session session = session_with(server);
  for (std::size_t count = 0; count < 80; ++count) {
    server.publish(generate(count));
    ASSERT_EQ(session.search({})->size(), count);
  }
}

/// A client that takes none of our precautions, to show that the mock has the quirks that they are for.
class NaiveClient {
 public:
  explicit NaiveClient(const mock::Server& server)
      : access_{{"naive", "password", {.insecure = true}}, {}, patience},
        commands_{loop_, http::parse_url(server.url()), access_},
        polls_{loop_, http::parse_url(server.url()), access_} {}

  Result<protocol::Reply> command(protocol::Request request) { return send(commands_, std::move(request)); }
  Result<protocol::Reply> poll() { return send(polls_, protocol::poll()); }
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

  void subscribe(const std::string& limits = {}) {
    id_ = command({"newSession", "newSessionResult"})->session_id;
    const std::string root =
        R"(<identity name="contrail:config-root:root" type="other" other-type-definition="extended"/>)";
    command({"subscribe",
             "subscribeReceived",
             {},
             "<update name='root' max-depth='255' " + limits + ">" + root + "</update>"})
        .check();
  }

 private:
  Result<protocol::Reply> send(session::Channel& channel, protocol::Request request) {
    Result<protocol::Reply> result;
    entries_.clear();
    const auto on_reply = [&](Result<protocol::Reply> reply) {
      result = std::move(reply);
      loop_.quit();
    };
    channel.send(
        id_,
        {std::move(request), on_reply,
         [&](std::span<const Entry> some) { entries_.insert(entries_.end(), some.begin(), some.end()); }},
        patience);
    loop_.run();
    return result;
  }

  http::Loop loop_;
  session::Access access_;
  session::Channel commands_;
  session::Channel polls_;
  std::string id_;
  std::vector<Entry> entries_;
};

TEST(MockDialect, StockHasSizeLimitsAndRefusesTheExtension) {
  mock::Server server;
  server.publish(generate(10'000));
  NaiveClient client{server};
  client.subscribe();
  EXPECT_EQ(client.poll().error().code, "SearchResultsTooBig");
  client.subscribe("max-size='2000000000'");
  EXPECT_EQ(client.poll().error().code, "PollResultsTooBig");
  EXPECT_EQ(client.command(protocol::poll()).error().code, "Failure");
  EXPECT_EQ(client.command(protocol::new_session(protocol::Extension::unsplit_replies)).error().code,
            "Failure");
  EXPECT_EQ(client.command(protocol::new_session(protocol::Extension::none)).error().code, "AccessDenied");
  EXPECT_TRUE(session_with(server, "naive").renew());
}

TEST(MockDialect, JuniperSplitsASnapshotAndLetsAMarkerOvertakeABacklog) {
  mock::Server server{{.dialect = Dialect::juniper}};
  const Items items = generate(2000);
  server.publish(std::span{items}.first(1000));
  NaiveClient client{server};
  client.subscribe();
  int pieces = 0;
  for (std::size_t received = 0; received < 1000; received += client.entries().size(), ++pieces)
    client.poll().check();
  EXPECT_GT(pieces, 3);

  server.publish(std::span{items}.subspan(1000));
  server.mark();
  client.poll().check();
  EXPECT_TRUE(protocol::is_marker(client.entries().back().item.metadata));
  EXPECT_LT(client.entries().size(), 500U);
}

TEST(MockDialect, JuniperLosesADeleteThatSharesAPublishWithAnUpdate) {
  mock::Server server{{.dialect = Dialect::juniper}};
  server.publish(chain());
  NaiveClient client{server};
  client.subscribe();
  client.poll().check();
  protocol::Request mixed = protocol::publish_deletes(Items{chain()[2]});
  mixed.content += protocol::publish_updates(Items{property("n:a", "new")}, Lifetime::forever).content;
  client.command(mixed).check();
  client.poll().check();
  EXPECT_EQ(items_of(client.entries(), EntryKind::deleted), Items{});
  EXPECT_EQ(items_of(client.entries(), EntryKind::updated).size(), 1U);
}

TEST(MockDialect, EmbeddedSendsUnreachableItemsOneKindAPollAndKnowsFewMethods) {
  mock::Server server{{.dialect = Dialect::embedded}};
  const Items island{property("n:island", "p")};
  server.publish(island);
  server.publish(chain());
  Session session = session_with(server);
  EXPECT_EQ(session.renew().error().code, "InvalidMethod");
  EXPECT_EQ(session.publish(island).error().code, "InvalidMethod");
  EXPECT_TRUE(session.search({})->empty());
  EXPECT_EQ(session.search({.report = {{"name"}}})->size(), 1U);
  session.subscribe("root", {}).check();
  server.remove(island);
  EXPECT_EQ(session.poll(patience)->size(), 4U);
  EXPECT_EQ(items_of(session.poll(patience), EntryKind::deleted), island);
}

}  // namespace
}  // namespace ifmap_v1::test
