// The fields and enumerators that release 0.2.0 added, in their order.
#include <gtest/gtest.h>

#include "ifmap/client.hpp"
#include "ifmap/contrail_api.hpp"
#include "ifmap/db/health.hpp"
#include "ifmap/discovery/contrail.hpp"
#include "ifmap/introspection.hpp"
#include "ifmap/mock/contrail_api.hpp"
#include "ifmap/output.hpp"
#include "ifmap/publisher.hpp"
#include "ifmap/reconcile/device.hpp"
#include "ifmap/relay.hpp"
#include "ifmap/relay_status.hpp"
#include "ifmap/zookeeper.hpp"
#include "tests/released/numbered.hpp"

namespace ifmap::release_0_2_0::fields {
namespace {

using namespace std::chrono_literals;

static_assert(are_numbered_in_order(Existence::unknown, Existence::exists, Existence::unattached,
                                    Existence::gone));
static_assert(are_numbered_in_order(PublishedServer::State::connecting, PublishedServer::State::reading,
                                    PublishedServer::State::publishing, PublishedServer::State::current,
                                    PublishedServer::State::ahead));
static_assert(are_numbered_in_order(mock::ApiFault::none, mock::ApiFault::down, mock::ApiFault::hang,
                                    mock::ApiFault::error, mock::ApiFault::not_found,
                                    mock::ApiFault::filtered, mock::ApiFault::lagging,
                                    mock::ApiFault::other_cluster));
static_assert(Format::digest == Format{7});
static_assert(mock::Fault::Kind::interim == mock::Fault::Kind{11} &&
              mock::Fault::Kind::soap_fault == mock::Fault::Kind{12} &&
              mock::Fault::Kind::unavailable == mock::Fault::Kind{13} &&
              mock::Fault::Kind::close == mock::Fault::Kind{14});

void ignore_log(LogLevel /*level*/, std::string_view /*line*/) {}

TEST(Released020Fields, AfterThoseOfTheFirstRelease) {
  const Tls tls{{}, {}, false, {}, {}, "a", true};
  EXPECT_TRUE(tls.server_name == "a" && tls.any_server_name);
  const auto truth = contrail_api({{"http://127.0.0.1:1"}});
  const ClientOptions client{{}, {}, {}, {}, {}, {}, {}, {}, {}, {},   {},    {}, {},
                             {}, {}, {}, {}, {}, {}, {}, {}, 1s, true, truth, "a"};
  EXPECT_TRUE(client.delete_window == 1s && client.standby && client.source_of_truth == truth &&
              client.password_file == "a");
  const introspection::Options served{{}, {}, [] { return RelayStatus{}; }, "a", "b", "c", "d", "e", true};
  EXPECT_TRUE(served.relay && served.read_token == "a" && served.release_token_file == "b" &&
              served.read_token_file == "c" && served.cert == "d" && served.key == "e" &&
              served.shows_secrets);
  const introspection::Remote remote{{}, {}, "a", tls};
  EXPECT_TRUE(remote.read_token == "a" && remote.tls.any_server_name);

  EXPECT_EQ((Marker{{}, {}, db::Digest{1}}.digest), db::Digest{1});
  EXPECT_EQ((zookeeper::Options{{}, {}, {}, "a"}.digest_file), "a");
  EXPECT_EQ((discovery::ContrailOptions{{}, {}, {}, {}, {}, 1s}.timeout), 1s);
  EXPECT_EQ((Selector{{}, {}, {}, {}, "a"}.share), "a");
  EXPECT_EQ((mock::Options{{}, {}, {}, {}, {}, {}, {}, 1}.max_depth), 1U);
  EXPECT_TRUE((reconcile::Failure{{}, {}, {}, true}.is_untouched));
  EXPECT_TRUE((db::Walk{{}, {}, true}.all_links));
  const db::Filter filter{{}, {}, 2, true};
  EXPECT_TRUE(filter.most_per_call == 2 && filter.only_changed_properties);
  const Snapshot snapshot{db::Graph{}, {}, {}, {}, {}, {}, {}, {"a"}, "b"};
  EXPECT_TRUE(snapshot.warnings.at(0) == "a" && snapshot.ground == "b");
}

TEST(Released020Fields, OfTheStatus) {
  const auto now = std::chrono::steady_clock::now();
  EXPECT_EQ((SessionStatus{{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, now}.last_poll_reply), now);
  EXPECT_EQ((Counters{{}, {}, {}, {}, 1}.takeovers), 1U);
  const StandbyStatus standby{"a", true, "b", 2};
  EXPECT_TRUE(standby.server == "a" && standby.ready && standby.reason == "b" &&
              standby.differing_items == 2);
  const TruthStatus truth{"a", now, "b", 1, 2, now + 1s, 3, 4};
  EXPECT_TRUE(truth.question == "a" && truth.last_asked == now && truth.problem == "b" && truth.kept == 1 &&
              truth.unattached == 2 && truth.kept_since == now + 1s && truth.questions == 3 &&
              truth.failures == 4);
  const Status status{{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, standby, truth, "a"};
  EXPECT_TRUE(status.standby && status.truth && status.cache_problem == "a");
}

TEST(Released020Fields, OfFeeds) {
  const db::FeedOptions options{"a", [](const std::function<void()>&) {}, false, 1s, 2s};
  EXPECT_TRUE(options.name == "a" && options.executor && !options.redeliver && options.retry_delay == 1s &&
              options.max_retry_delay == 2s);
  const db::Delivery one{{db::NodeChange{}}, Marker{}, true, true, false, false};
  const db::Delivery other{{}, {}, true, false, true, false};
  EXPECT_TRUE(one.changes.size() == 1 && one.marker && one.synced && one.is_last && !one.starts_over &&
              !one.is_repeat);
  EXPECT_TRUE(other.synced && !other.is_last && other.starts_over && !other.is_repeat);
  const db::FeedHealth feed{2, false, 3, 4s, 5s, 6, "a", 7};
  EXPECT_TRUE(feed.count == 2 && !feed.synced && feed.backlog == 3 && feed.lag == 4s &&
              feed.time_in_call == 5s && feed.failing == 6 && feed.problem == "a" && feed.errors == 7);
  const db::Health health{{{"a", feed}}, feed};
  EXPECT_TRUE(health.feeds.contains("a") && health.subgraphs.count == 2);
}

TEST(Released020Fields, OfTheSourceOfTruth) {
  const KeystoneLogin login{"a", {"b"}, "c", "d", "e", "f", "g", "h", "i", "j"};
  EXPECT_TRUE(login.url == "a" && login.tls.ca == "b" && login.user == "c" && login.password == "d" &&
              login.user_domain == "e" && login.user_domain_id == "f" && login.project == "g" &&
              login.project_id == "h" && login.project_domain == "i" && login.project_domain_id == "j");
  const ContrailApiOptions api{{"a"}, {"b"}, "c", "d", "e", login, 1s, "f"};
  EXPECT_TRUE(api.urls.at(0) == "a" && api.tls.ca == "b" && api.user == "c" && api.password == "d" &&
              api.token_file == "e" && api.keystone && api.timeout == 1s && api.password_file == "f");
  const SourceOfTruth::Answer answer{{Existence::gone}, "a"};
  EXPECT_TRUE(answer.items.at(0) == Existence::gone && answer.doubt == "a");
  const db::NodeIdentity node{{"a", "b"}, db::Uuid{1, 2}};
  EXPECT_TRUE(node.id.type == "a" && node.uuid);
  const mock::ApiOptions mocked{"a", 1, mock::Certificate{}, "b", "c"};
  EXPECT_TRUE(mocked.address == "a" && mocked.port == 1 && mocked.certificate && mocked.user == "b" &&
              mocked.password == "c");
  const mock::ApiCounters counters{1, 2, 3};
  EXPECT_TRUE(counters.requests == 1 && counters.tokens == 2 && counters.most_uuids == 3);
}

TEST(Released020Fields, OfThePublisher) {
  const PublisherOptions options{{"a"}, "b", "c", {"d"}, {"e", "f"}, "g", 1s, 2s, 3, {4}, ignore_log, "h"};
  EXPECT_TRUE(options.servers.at(0) == "a" && options.user == "b" && options.password == "c" &&
              options.tls.ca == "d" && options.root.type == "e" && options.database == "g" &&
              options.probe_interval == 1s && options.probe_timeout == 2s && options.max_request_size == 3 &&
              options.limits.max_item_size == 4 && options.on_log && options.password_file == "h");
  const Batch batch{{db::Item{}}, {}};
  EXPECT_TRUE(batch.updates.size() == 1 && batch.deletes.empty());
  const PublishedServer server{
      "a", PublishedServer::State::ahead, 1, Error{Cause::refused, "b"}, 2, 3, 4, 5, 6, 7};
  EXPECT_TRUE(server.server == "a" && server.state == PublishedServer::State::ahead &&
              server.generation == 1U && server.last_error && server.others_items == 2 &&
              server.contested_items == 3 && server.failures == 4 && server.requests == 5 &&
              server.updates == 6 && server.deletes == 7);
  const PublisherStatus status{1, {2}, 3, 4, {server}};
  EXPECT_TRUE(status.generation == 1U && status.digest.sum == 2 && status.items == 3 &&
              status.unreachable_items == 4 && status.servers.size() == 1);
}

TEST(Released020Fields, OfTheRelay) {
  const relay::Options options{"a", "b", "c", "d", "e", true, false, 1, 2, 3, 4s, ignore_log};
  EXPECT_TRUE(options.listen == "a" && options.cert == "b" && options.key == "c" && options.users == "d" &&
              options.client_ca == "e" && options.no_login && !options.serve_cache &&
              options.max_connections == 1 && options.max_sessions == 2 && options.max_request_size == 3 &&
              options.idle_timeout == 4s && options.on_log);
  const auto now = std::chrono::steady_clock::now();
  const SubscriberStatus one{"a", "b", now, true, 2, 3, 4s};
  EXPECT_TRUE(one.user == "a" && one.address == "b" && one.since == now && one.is_polling &&
              one.backlog == 2 && one.unsent_bytes == 3 && one.lag == 4s);
  const RelayStatus status{"a", "b", true, 2, 3, 4, {one}};
  EXPECT_TRUE(status.url == "a" && status.pin == "b" && status.is_serving && status.connections == 2 &&
              status.sessions == 3 && status.refusals == 4 && status.subscribers.size() == 1);
}

}  // namespace
}  // namespace ifmap::release_0_2_0::fields
