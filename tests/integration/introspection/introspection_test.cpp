#include "ifmap/introspection.hpp"

#include <future>
#include <set>
#include <sstream>

#include "ifmap/db/work_queue.hpp"
#include "ifmap/introspection/status_text.hpp"
#include "tests/support/inspected.hpp"
#include "tests/support/manual_executor.hpp"

namespace ifmap_v1::test {
namespace {

class Introspection : public Inspected {};

TEST_F(Introspection, IsReadyOnceConfirmedAndStaysSoThroughAnOutage) {
  ASSERT_TRUE(client.reaches(State::waiting, server));
  EXPECT_EQ(get("/healthz").status, 200U);
  EXPECT_EQ(get("/readyz").status, 503U);
  EXPECT_TRUE(json_at({"/status"}).at("data_age_seconds").is_null());

  sync_with(mock::generate(300));
  EXPECT_EQ(json_at({"/status"}).at("data_age_seconds"), 0.0);
  server.stop();
  ASSERT_TRUE(client.logs("Connection refused"));
  EXPECT_EQ(get("/readyz").status, 200U);

  const boost::json::value status = json_at({"/status"});
  EXPECT_EQ(status.at("state"), "connecting");
  EXPECT_EQ(status.at("generation"), 7);
  EXPECT_GT(status.at("data_age_seconds").as_double(), 0);
  EXPECT_TRUE(
      mentions(status.at_pointer("/servers/0/recent_losses/1/cause").as_string(), "Connection refused"));
  std::string states;
  for (const boost::json::value& each : status.at("transitions").as_array())
    states.append(each.at("state").as_string()).append(" ");
  EXPECT_EQ(states, "connecting loading waiting synced connecting ");
}

TEST_F(Introspection, PagesCoverEachNodeAndLinkOnceWhateverTheirNames) {
  Items items;
  std::set<std::string> names;
  for (int number = 0; number < 40; ++number) {
    const std::string& name = *names.insert("a:b+c &=%20#é/" + std::to_string(number)).first;
    items.push_back(link("config-root:root", "thing:" + name, number % 2 == 0 ? "even" : "odd"));
  }
  sync_with(items);

  std::vector<std::string> found;
  for (const auto& node : all_at({"/graph/nodes", {{"search", "B+C &="}}}, "nodes"))
    found.emplace_back(node.at("name").as_string());
  EXPECT_TRUE(std::ranges::equal(found, names));
  EXPECT_EQ(all_at({"/graph/links", {{"type", "config-root"}, {"name", "root"}}}, "links").size(), 40U);
  EXPECT_EQ(
      all_at({"/graph/links", {{"type", "config-root"}, {"name", "root"}, {"link_type", "odd"}}}, "links")
          .size(),
      20U);
  EXPECT_EQ(json_at({"/graph/node", {{"type", "thing"}, {"name", *names.begin()}}}).at_pointer("/links/even"),
            1);

  server.remove(std::span{items}.first(1));
  ASSERT_TRUE(client.comes_to_hold({items.begin() + 1, items.end()}));
  EXPECT_EQ(get("/graph/types").body, R"({"nodes":{"config-root":1,"thing":39},"links":{"even":19,"odd":20}})"
                                      "\n");
}

TEST_F(Introspection, FindsANodeByTheStartOfItsUuidByTypeAndPartAndInAnyCase) {
  sync_with({link("config-root:root", "net:Ärger", "has"), link("config-root:root", "vm:ärgerlich", "has"),
             id_perms("net:Ärger", {0x0abcdef012345678, 9})});
  const auto found_by = [&](const std::string& text) {
    std::string names;
    for (const auto& node : all_at({"/graph/nodes", {{"search", text}}}, "nodes"))
      names.append(node.at("name").as_string()).append(" ");
    return names;
  };
  EXPECT_EQ(found_by("ÄRGER"), "Ärger ärgerlich ");
  EXPECT_EQ(found_by(" VM:ger "), "ärgerlich ");
  EXPECT_EQ(found_by("0ABCDEF0-12"), "Ärger ");
  EXPECT_EQ(found_by("0ab"), "");
  EXPECT_EQ(found_by("bcdef"), "");
  EXPECT_EQ(get("/graph/nodes?search=%ff%c3").status, 400U);
}

TEST_F(Introspection, IsReadyOnlyOnceNamedFeedsAndQueuesHaveDealtWithTheGraph) {
  ManualExecutor feed_thread;
  ManualExecutor work_thread;
  db::WorkQueue work{client->graph(), {"work", work_thread.get()}};
  const db::Feed feed = client->graph().subscribe({}, {"bgp", feed_thread.get()},
                                                  [&](const db::Delivery&) { work.add("key", [] {}); });
  const db::Feed unnamed =
      client->graph().subscribe({}, [](const db::Changes&) {}, [](const std::function<void()>&) {});
  sync_with(mock::generate(100));
  EXPECT_EQ(get("/readyz").body, "bgp has not dealt with the confirmed graph yet\n");
  EXPECT_EQ(json_at({"/status"}).at("ready"), false);
  EXPECT_TRUE(mentions(get("/metrics").body, "\nifmap_ready 0\n"));
  EXPECT_TRUE(mentions(remote.status_text().value(), "\nReady:      no"));
  feed_thread.run_queued();
  EXPECT_EQ(get("/readyz").status, 503U);
  work_thread.run_queued();
  EXPECT_EQ(get("/readyz").status, 200U);
  work.add("later", [] {});
  EXPECT_EQ(get("/readyz").status, 200U);
}

TEST_F(Introspection, ShowsAFeedThatFailsWhileTheGraphIsSynced) {
  const auto fail = [](const db::Delivery&) { throw std::runtime_error{"bad \x1b[2J AS"}; };
  const db::Feed feed = client->graph().subscribe({}, {.name = "b\"gp", .retry_delay = 1h}, fail);
  const db::Feed share =
      client->graph().subscribe_subgraph({config_root()}, {.name = "a", .retry_delay = 1h}, fail);
  sync_with({link("config-root:root", "n:a", "l")});

  const boost::json::value status = json_at({"/status"});
  EXPECT_EQ(status.at("state"), "synced");
  EXPECT_EQ(status.at_pointer("/feeds/0/name"), "b\"gp");
  EXPECT_EQ(status.at_pointer("/feeds/0/backlog"), 3);
  EXPECT_EQ(status.at_pointer("/feeds/0/synced"), false);
  EXPECT_EQ(status.at_pointer("/subgraphs/problem"), R"(a: bad \x1b[2J AS)");
  const std::string metrics = get("/metrics").body;
  for (const char* line : {R"(feed_backlog{feed="b\"gp"} 3)", R"(feed_failing{feed="b\"gp"} 1)",
                           R"-(feed_errors_total{feed="(subgraphs)"} 1)-", "subgraphs 1", "cache_up 1"})
    EXPECT_TRUE(mentions(metrics, "\nifmap_" + std::string{line} + "\n")) << line;
  const std::string text = remote.status_text().value();
  EXPECT_TRUE(mentions(text, "1 failing, 3 waiting, ")) << text;
  EXPECT_TRUE(mentions(text, R"(    b"gp: bad \x1b[2J AS)")) << text;
}

TEST_F(Introspection, PutsTheSubgraphsThatAreStuckOrFailingFirst) {
  sync_with(mock::generate(100));
  const auto subscribe = [&](const char* name, const std::function<void()>& call) {
    return client->graph().subscribe_subgraph({config_root()}, {.name = name, .retry_delay = 1h},
                                              [call](const db::Delivery&) { call(); });
  };
  std::promise<void> resume;
  const db::Feed fine = subscribe("a", [] {});
  const db::Feed failing = subscribe("b", [] { throw std::runtime_error{"no"}; });
  const db::Feed stuck = subscribe("c", [paused = resume.get_future().share()] { paused.wait(); });
  EXPECT_TRUE(eventually([&] { return json_at({"/status"}).at_pointer("/subgraphs/in_call") == "c"; }));
  EXPECT_TRUE(mentions(remote.status_text().value(), "    c has been in one call for "));
  std::string names;
  for (const boost::json::value& each : all_at({"/graph/subgraphs"}, "subgraphs"))
    names += each.at("name").as_string();
  EXPECT_EQ(names, "cba");
  resume.set_value();
}

TEST_F(Introspection, SaysWhatASubgraphHoldsHowANodeEnteredItAndWhatIsLocal) {
  sync_with({link("config-root:root", "router:a", "has"), link("config-root:root", "vm:1", "has"),
             link("vm:1", "net:red", "uses"), link("vm:2", "net:red", "uses"),
             link("vm:1", "net:red", "other")});
  client->local().add({db::NodeId{"router", "a"}, db::NodeId{"vm", "1"}, contrail_metadata("hosts")});
  client->local().add({db::NodeId{"net", "red"}, {}, contrail_metadata("label", "17")});
  std::vector<db::Feed> feeds;
  for (const char* name : {"", "a", "b", "c", "d", "e", "f", "g", "h"}) {
    feeds.push_back(client->graph().subscribe_subgraph(
        {{"router", name}, {{"router", {"hosts"}}, {"vm", {"uses"}}}}, {name}, [](const db::Delivery&) {}));
  }
  const std::vector<boost::json::value> listed = all_at({"/graph/subgraphs"}, "subgraphs");
  ASSERT_EQ(listed.size(), 8U);
  EXPECT_EQ(listed[0].at_pointer("/start/name"), "a");
  EXPECT_TRUE(listed[1].at("start").is_null());
  EXPECT_EQ(json_at({"/graph/subgraphs", {{"search", "G"}}}).at("total"), 1);

  const auto in_a = [&](const std::string& route, const std::string& query = {}) {
    return boost::json::parse(get(route + "?subgraph=a" + query).body);
  };
  EXPECT_EQ(in_a("/graph/types"),
            boost::json::parse(R"({"nodes":{"net":1,"router":1,"vm":1},"links":{"hosts":1,"uses":1}})"));
  EXPECT_EQ(in_a("/graph/nodes", "&type=vm").at("total"), 1);
  const boost::json::value network = in_a("/graph/node", "&type=net&name=red");
  EXPECT_EQ(network.at("path"), boost::json::parse(R"([
      {"link":null,"local":false,"node":{"type":"router","name":"a"}},
      {"link":"hosts","local":true,"node":{"type":"vm","name":"1"}},
      {"link":"uses","local":false,"node":{"type":"net","name":"red"}}])"));
  EXPECT_EQ(network.at("local_properties"), boost::json::array{"label"});
  EXPECT_EQ(network.at("links"), boost::json::parse(R"({"uses":1})"));
  EXPECT_TRUE(in_a("/graph/node", "&type=vm&name=2").at("path").is_null());
  const boost::json::value links = in_a("/graph/links", "&type=vm&name=1");
  EXPECT_EQ(links.at("total"), 2);
  EXPECT_EQ(links.at_pointer("/links/0/local"), true);
  EXPECT_EQ(links.at_pointer("/links/1/local"), false);

  feeds.clear();
  EXPECT_EQ(get("/graph/types?subgraph=a").status, 404U);
}

TEST_F(Introspection, RefusesBadRequests) {
  EXPECT_EQ(get("/graph/nodes?limit=0").status, 400U);
  EXPECT_EQ(get("/graph/nodes?search=%zz").status, 400U);
  EXPECT_EQ(get("/graph/node?type=a&name=b").status, 404U);
  EXPECT_EQ(get("/../etc/passwd").status, 404U);
  EXPECT_EQ(send({"DELETE", "/status"}).status, 405U);
  EXPECT_EQ(send({"GET", "/status", {{"Host", "rebound.example:80"}}}).status, 403U);
  EXPECT_EQ(send({"GET", "/status", {{"Host", "localhost:80"}}}).status, 200U);
  EXPECT_EQ(send({.body = std::string(5000, 'x')}).status, 413U);
}

TEST_F(Introspection, ListsExactlyWhatAHoldWouldDelete) {
  sync_with(mock::generate(12'000));
  hold_with(1000);
  std::stringstream lines;
  remote.write_deletes(lines).check();
  std::multiset<std::string> listed;
  for (std::string line; std::getline(lines, line);) listed.insert(line);

  const Items all = mock::generate(12'000);
  EXPECT_EQ(listed.size(), 11'000U);
  for (const db::Item& item : std::span{all}.subspan(1000)) {
    const auto line = [&](const db::NodeId& from, const std::optional<db::NodeId>& to) {
      return (to ? "link\t" : "node\t") + to_string(from) + "\t" + item.metadata.name +
             (to ? "\t" + to_string(*to) : "");
    };
    ASSERT_TRUE(listed.contains(line(item.node, item.peer)) ||
                (item.peer && listed.contains(line(*item.peer, item.node))))
        << item;
  }
}

TEST_F(Introspection, ListsTheObjectsThatWouldGoWholeBeforeThoseThatWouldLoseAPart) {
  const Items staying{link("config-root:root", "net:a", "has"), id_perms("net:a", {0xabcdef0012345678, 1})};
  const Items going{property("net:a", "colour"),   link("net:a", "vm:1", "uses"), property("vm:1", "name"),
                    link("vm:1", "vm:1", "loops"), link("net:a", "vm:2", "uses"), property("vm:2", "old")};
  server.publish(staying);
  sync_with(going);
  server.withdraw_marker();
  server.restart(staying);
  server.publish(Items{link("net:a", "vm:2", "new")});
  ASSERT_TRUE(eventually([&] {
    const std::vector<SessionStatus> sessions = client->status().sessions;
    return !sessions.empty() && sessions.front().pending == db::Difference{1, 0, 6};
  }));

  const std::vector<boost::json::value> objects = all_at({"/deletes/objects"}, "objects");
  EXPECT_EQ(boost::json::array(objects.begin(), objects.end()), boost::json::parse(R"([
      {"type":"vm","name":"1","whole":true,"properties":1,"links":2},
      {"type":"net","name":"a","whole":false,"properties":1,"links":2},
      {"type":"vm","name":"2","whole":false,"properties":1,"links":1}])"));
  const boost::json::value one = json_at({"/deletes/objects", {{"type", "vm"}, {"name", "2"}}});
  EXPECT_EQ(one.at_pointer("/types/vm"), boost::json::parse(R"({"whole":1,"partly":1})"));
  EXPECT_EQ(one.at_pointer("/objects/0/items").as_array().size(), 2U);
  EXPECT_EQ(json_at({"/deletes/objects", {{"search", "NET:a"}}}).at("total"), 1);
  EXPECT_EQ(json_at({"/deletes/objects", {{"search", "abcdef00"}}}).at("total"), 1);
  EXPECT_EQ(get("/deletes/objects?server=https://127.0.0.1:1").status, 404U);
}

TEST_F(Introspection, TheCheckPassesOnlyWhileSyncedAndEveryFeedIsHealthy) {
  ASSERT_TRUE(client.reaches(State::waiting, server));
  EXPECT_TRUE(mentions(remote.check().error().message, "no end-of-RIB marker"));
  sync_with(mock::generate(100));
  EXPECT_TRUE(remote.check().value().starts_with("synced for "));

  const db::Feed feed = client->graph().subscribe(
      {}, {.name = "bgp", .retry_delay = 1h}, [](const db::Delivery&) { throw std::runtime_error{"no AS"}; });
  client->graph().wait_for_callbacks();
  const std::string verdict = remote.check().error().message;
  EXPECT_TRUE(mentions(verdict, "but a feed is failing: bgp: no AS")) << verdict;
}

TEST(Check, FailsForAFeedThatIsOverAMinuteBehindOrStuck) {
  const auto verdict_with = [](const std::string& feed) {
    const Result<std::string> verdict = introspection::verdict_on(
        boost::json::parse(R"({"state":"synced","ready":true,"feeds":[{"name":"bgp",)" + feed + "}]}"));
    return verdict ? "ok" : verdict.error().message;
  };
  EXPECT_EQ(verdict_with(R"("lag_seconds":60,"call_seconds":60)"), "ok");
  EXPECT_EQ(verdict_with(R"("lag_seconds":61)"), "synced for 0 s, but the feed bgp is 61 s behind");
  EXPECT_EQ(verdict_with(R"("call_seconds":300)"),
            "synced for 0 s, but the feed bgp has been in one call for 5 min");
}

TEST_F(Introspection, SaysWhichProcessAnswersAndOffersNoReleaseThatIsOff) {
  sync_with(mock::generate(1000));
  hold_with(400);
  const introspection::Server other{*client.operator->(), {}};
  const introspection::Remote other_remote{other.url()};
  const boost::json::value status = boost::json::parse(other_remote.status_json().value());
  EXPECT_NE(status.at_pointer("/process/id"), json_at({"/status"}).at_pointer("/process/id"));
  EXPECT_EQ(status.at("takes_releases"), false);
  EXPECT_FALSE(mentions(other_remote.status_text().value(), "ifmap release"));
  EXPECT_TRUE(mentions(remote.status_text().value(), "ifmap release"));
}

TEST_F(Introspection, AReleaseNeedsTheTokenTheShownHoldAndNoBrowser) {
  sync_with(mock::generate(1000));
  hold_with(400);
  const std::string body = R"({"server":")" + server.url() + R"(","deletes":600})";
  const http::Headers token{{"Authorization", "Bearer open-sesame"}};
  EXPECT_EQ(send({"POST", "/release", {}, body}).status, 401U);
  EXPECT_EQ(send({"GET", "/release", token, body}).status, 405U);
  EXPECT_EQ(send({"POST", "/release", {token.front(), {"Origin", inspector.url()}}, body}).status, 403U);
  EXPECT_EQ(send({"POST", "/release", token, "{}"}).status, 400U);
  EXPECT_EQ(remote.release("open-sesamE", server.url(), 600).error().cause, Cause::unauthorized);
  EXPECT_TRUE(
      mentions(remote.release("open-sesame", server.url(), 599).error().message, "would now delete 600"));

  const introspection::Server without_token{*client.operator->(), {}};
  EXPECT_TRUE(
      mentions(introspection::Remote{without_token.url()}.release("", server.url(), 600).error().message,
               "releases are off"));
  EXPECT_EQ(client.committed().deleted, 0U);

  remote.release("open-sesame", server.url(), 600).check();
  EXPECT_TRUE(client.comes_to_hold(mock::generate(400)));
  EXPECT_FALSE(remote.release("open-sesame", server.url(), 600));
  EXPECT_FALSE(mentions(client.log() + get("/status").body + get("/metrics").body, "sesame"));
}

TEST_F(Introspection, AReleaseIsRefusedWhenAsManyButOtherItemsWouldGo) {
  const Items all = mock::generate(1000);
  sync_with(all);
  hold_with(400);
  const std::string shown = client->status().sessions.front().hold;
  server.withdraw_marker();
  ASSERT_TRUE(client.reaches(State::waiting, server));
  server.remove(Items{property("domain:default-domain", "display-name")});
  server.publish(std::span{all}.subspan(400, 1));
  server.mark({"prod", 7});
  ASSERT_TRUE(client.reaches(State::held, server, "600 of"));

  EXPECT_TRUE(
      mentions(remote.release("open-sesame", server.url(), 600, shown).error().message, "other items"));
  EXPECT_TRUE(remote.release("open-sesame", server.url(), 600, client->status().sessions.front().hold));
}

TEST_F(Introspection, CountsTheMemoryThatAViewPins) {
  const Items items = mock::generate(300);
  const auto is_nothing_pinned = [&] {
    return mentions(get("/metrics").body, "\nifmap_graph_pinned_bytes 0\n");
  };
  sync_with(items);
  {
    const db::View view = client->graph().read();
    server.remove(std::span{items}.last(1));
    ASSERT_TRUE(client.logs("1 deleted"));
    EXPECT_FALSE(is_nothing_pinned());
  }
  EXPECT_TRUE(is_nothing_pinned());
}

/// Keeps the client's thread busy, and with it whoever asks that thread a question.
class StuckSource : public discovery::Source {
 public:
  void start(Listener /*listener*/) override { freed.get_future().wait(); }
  void refresh() override {}
  void stop() override {}

  std::promise<void> freed;
};

TEST(Health, IsAnsweredWhileASearchTakesLong) {
  const auto source = std::make_shared<StuckSource>();
  WatchedClient client{discovering(source, options_for({}))};
  const introspection::Server inspector{*client.operator->(), {}};
  const auto is_answered = [&](const std::string& target, Duration limit) {
    return std::holds_alternative<http::Reply>(call(inspector.url(), {"GET", target}, limit));
  };
  EXPECT_FALSE(is_answered("/deletes?server=https://127.0.0.1:1", 200ms));
  for (const char* target : {"/healthz", "/readyz", "/metrics"}) EXPECT_TRUE(is_answered(target, patience));
  source->freed.set_value();
}

TEST(DataAge, IncludesTheTimeThatAServerHung) {
  mock::Server server;
  fill(server, mock::generate(10));
  ClientOptions options = options_for({&server});
  options.probe_interval = 10ms;
  options.probe_timeout = 1s;
  options.setup_timeout = patience;
  WatchedClient client{options};
  ASSERT_TRUE(client.reaches(State::synced, server));
  server.inject({.kind = mock::Fault::Kind::hang});
  ASSERT_TRUE(client.reaches(State::connecting, server));
  const Status status = client->status();
  EXPECT_GE(status.since - status.stale_since.value(), 1s);
}

TEST(SetUp, HasATimeLimitOfItsOwn) {
  mock::Server server;
  fill(server, mock::generate(10));
  server.inject({.kind = mock::Fault::Kind::hang, .operation = "subscribe", .times = 1});
  ClientOptions options = options_for({&server});
  options.probe_timeout = 1h;
  options.setup_timeout = 1s;
  WatchedClient client{options};
  EXPECT_TRUE(client.logs("no reply for 1 s (subscribe)"));
  EXPECT_TRUE(client.reaches(State::synced, server));
}

}  // namespace
}  // namespace ifmap_v1::test
