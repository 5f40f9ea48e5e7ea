// A program's use of the functions that release 0.2.0 added.
#include <future>
#include <sstream>

#include <gtest/gtest.h>

#include "ifmap/client.hpp"
#include "ifmap/contrail_api.hpp"
#include "ifmap/contrail_share.hpp"
#include "ifmap/db/digest.hpp"
#include "ifmap/db/feed.hpp"
#include "ifmap/db/fields.hpp"
#include "ifmap/db/work_queue.hpp"
#include "ifmap/introspection.hpp"
#include "ifmap/mock/contrail_api.hpp"
#include "ifmap/publisher.hpp"
#include "ifmap/relay.hpp"
#include "ifmap/selector.hpp"
#include "ifmap/session.hpp"
#include "ifmap/snapshot.hpp"
#include "ifmap/source_of_truth.hpp"

namespace ifmap::release_0_2_0::calls {
namespace {

using namespace std::chrono_literals;

db::NodeId router() { return {"virtual-router", "a"}; }
db::Item attached() { return {config_root(), router(), contrail_metadata("has", "1")}; }
db::Item numbered(const char* number) { return {router(), {}, contrail_metadata("number", number)}; }

void fill(db::Graph& graph) {
  db::Stage stage{graph};
  stage.update(attached());
  stage.update(numbered("7"));
  ASSERT_TRUE(stage.commit());
}

TEST(Released020Calls, FeedsAndWorkQueues) {
  db::Graph graph;
  fill(graph);
  std::vector<int> numbers;
  const db::OnDelivery note = [&](const db::Delivery& delivery) {
    for (const db::Change& change : delivery.changes) {
      const db::Fields before = std::visit([](const auto& each) { return each.fields_before(); }, change);
      const db::Fields after = std::visit([](const auto& each) { return each.fields_after(); }, change);
      EXPECT_TRUE(before.get_all<int>("number").empty());
      numbers.push_back(after.get<int>("number").value_or(0));
    }
  };
  const db::Feed feed = graph.subscribe({{"virtual-router"}}, {"a"}, note);
  EXPECT_TRUE(feed.wait_until_synced(60s) && feed.ever_synced());
  graph.resend(feed);
  graph.wait_for_callbacks();
  const db::Feed share = graph.subscribe_subgraph(contrail_share("a"), {"b"}, note);
  const db::Feed selected = subscribe(graph, Selector{}, [](const db::Changes&) {}, 1);
  db::WorkQueue work{graph, {"c"}};
  std::promise<void> done;
  work.add("key", [&] { done.set_value(); });
  done.get_future().wait();
  graph.wait_for_callbacks();
  EXPECT_EQ(numbers, std::vector({7, 7, 7}));
  EXPECT_TRUE(graph.health().feeds.contains("c"));
  EXPECT_EQ(graph.pinned_memory(), 0U);
}

TEST(Released020Calls, StagesAndDigests) {
  Snapshot snapshot;
  fill(snapshot.graph);
  db::Digest sum = db::Digest::of(attached());
  sum += db::Digest::of(numbered("7"));
  EXPECT_EQ(db::Digest::parse(digest_of(snapshot).to_string()), sum);
  {
    const db::View view = snapshot.graph.read();
    EXPECT_EQ(view.digest(), sum);
    EXPECT_FALSE(view.find_link({}));
  }

  db::Stage stage{snapshot.graph};
  db::Stage other{snapshot.graph};
  EXPECT_TRUE(stage.would_change(numbered("8")));
  stage.update(numbered("8"));
  EXPECT_EQ(stage.updated_items().at(0).metadata.name, "number");
  EXPECT_EQ(stage.updated_nodes().at(0).id, router());
  sum -= sum;
  EXPECT_NE(stage.digest(), sum);
  stage.keep_missing();
  other.keep_as(stage);
  EXPECT_EQ(other.kept(), 1U);
  other.stop_keeping();
  EXPECT_TRUE(stage.commit());
  other.rebase();
}

class NothingIsGone final : public SourceOfTruth {
 public:
  Result<Answer> which_exist(std::span<const db::Item> items, const db::View& /*graph*/,
                             const std::stop_token& /*stop*/) override {
    return Answer{std::vector(items.size(), Existence::exists)};
  }
  Result<std::vector<db::Item>> what_is_lacking(std::span<const db::NodeIdentity> /*nodes*/,
                                                std::size_t /*most*/,
                                                const std::stop_token& /*stop*/) override {
    return std::vector<db::Item>{};
  }
};

TEST(Released020Calls, ContrailsApi) {
  mock::ContrailApi api;
  api.hold({});
  api.expire_tokens();
  api.inject(mock::ApiFault::error);
  const std::shared_ptr<SourceOfTruth> truth = contrail_api({.urls = {api.url()}});
  EXPECT_FALSE(truth->what_is_lacking({}, 1, {}));
  EXPECT_GT(api.counters().requests, 0U);
  static_assert(std::is_same_v<decltype(KeystoneLogin::from_environment()), std::optional<KeystoneLogin>>);
}

TEST(Released020Calls, FromAPublisherThroughARelay) {
  mock::Server server;
  const Tls tls{.pins = {server.certificate().pin}};
  db::Graph graph;
  fill(graph);
  Publisher publisher{{.servers = {server.url()}, .user = "publisher", .tls = tls}};
  EXPECT_TRUE(publisher.replace(graph, 1) && publisher.apply({{numbered("8")}}, 2));
  ASSERT_TRUE(publisher.wait_until_published(60s));
  EXPECT_EQ(publisher.status().generation, 2U);
  server.close_idle_connections();

  Client client{{.servers = {server.url()},
                 .end_of_rib = EndOfRib::quiet,
                 .source_of_truth = std::make_shared<NothingIsGone>()}};
  client.set_credentials("reader", "word", tls);
  const relay::Server relay{client, {.no_login = true}};
  const introspection::Server served{client, {}};
  client.start();
  ASSERT_TRUE(client.wait_until_synced(60s));
  EXPECT_EQ(relay.status().url, relay.url());

  const introspection::Remote remote{served.url()};
  std::ostringstream changes;
  EXPECT_TRUE(remote.check() && remote.write_changes(changes, 1h, true));

  Session session = Session::open({server.url(), "other", "word", tls}).value();
  EXPECT_TRUE(session.subscribe("a", {}) && session.unsubscribe("a"));
}

}  // namespace
}  // namespace ifmap::release_0_2_0::calls
