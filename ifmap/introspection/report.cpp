#include "ifmap/introspection/report.hpp"

#include "base/time.hpp"
#include "db/internal/access.hpp"
#include "ifmap/client/client_access.hpp"
#include "ifmap/formats/json_document.hpp"

namespace ifmap_v1::introspection {
namespace {

namespace json = boost::json;

using introspection::or_null;
json::value or_null(std::optional<std::uint64_t> number) {
  return number ? json::value(*number) : json::value{};
}
json::value or_null(std::optional<Duration> time) {
  return time ? json::value(as_seconds(*time)) : json::value{};
}

template <class Kind>
json::value name_or_null(std::optional<Kind> kind) {
  return kind ? json::value(to_string(*kind)) : json::value{};
}

json::array remedies_json(const std::vector<Remedy>& remedies) {
  json::array names;
  for (const Remedy remedy : remedies) names.emplace_back(to_string(remedy));
  return names;
}

json::array disputes_json(const std::vector<Dispute>& disputes) {
  json::array all;
  for (const Dispute& dispute : disputes) {
    all.push_back(json::object{{"cause", to_string(dispute.cause)},
                               {"items", dispute.items},
                               {"remedies", remedies_json(dispute.remedies)},
                               {"reason", dispute.reason},
                               {"examples", json::array(dispute.examples.begin(), dispute.examples.end())}});
  }
  return all;
}

json::value move_json(const std::optional<Move>& move) {
  if (!move) return {};
  return json::object{
      {"from", move->from}, {"to", move->to}, {"cause", to_string(move->cause)}, {"detail", move->detail}};
}

json::object session_json(const SessionStatus& session, TimePoint now) {
  const Progress& snapshot = session.snapshot;
  return {{"server", session.server},
          {"state", to_string(session.state)},
          {"reason", session.reason},
          {"seconds_in_state", as_seconds(now - session.since)},
          {"seconds_left", session.until ? or_null(std::max(*session.until - now, {})) : json::value{}},
          {"releasable", session.releasable},
          {"hold", or_null(session.hold)},
          {"marker", formats::marker_json(session.marker)},
          {"snapshot", json::object{{"bytes", snapshot.bytes},
                                    {"total_bytes", or_null(snapshot.total_bytes)},
                                    {"items", snapshot.items}}},
          {"items", session.items},
          {"pending", difference_json(session.pending)},
          {"deletes_by_type", json::object(session.deletes_by_type.begin(), session.deletes_by_type.end())},
          {"poll_reply_age_seconds",
           session.last_poll_reply ? or_null(now - *session.last_poll_reply) : json::value{}},
          {"ground", name_or_null(session.ground)},
          {"doubt", name_or_null(session.doubt)},
          {"remedies", remedies_json(session.remedies)},
          {"disputes", disputes_json(session.disputes)}};
}

json::value standby_json(const Status& status) {
  if (!status.standby) return {};
  return json::object{{"server", or_null(status.standby->server)},
                      {"ready", status.standby->ready},
                      {"reason", or_null(status.standby->reason)},
                      {"differing_items", status.standby->differing_items},
                      {"takeovers", status.counters.takeovers}};
}

json::value truth_json(const Status& status, TimePoint now) {
  if (!status.truth) return {};
  const TruthStatus& truth = *status.truth;
  const auto age = [now](std::optional<TimePoint> since) {
    return since ? or_null(now - *since) : json::value{};
  };
  return json::object{{"question", or_null(truth.question)},
                      {"question_age_seconds", age(truth.last_asked)},
                      {"problem", or_null(truth.problem)},
                      {"kept", truth.kept},
                      {"unattached", truth.unattached},
                      {"kept_seconds", age(truth.kept_since)},
                      {"questions", truth.questions},
                      {"failures", truth.failures},
                      {"comparison_age_seconds", age(truth.last_compared)}};
}

json::value relay_json(const RelayStatus& relay, TimePoint now) {
  json::array subscribers;
  for (const SubscriberStatus& each : relay.subscribers) {
    subscribers.push_back(json::object{{"user", or_null(each.user)},
                                       {"address", each.address},
                                       {"session_seconds", as_seconds(now - each.since)},
                                       {"polling", each.is_polling},
                                       {"backlog", each.backlog},
                                       {"unsent_bytes", each.unsent_bytes},
                                       {"lag_seconds", as_seconds(each.lag)}});
  }
  json::array refused;
  for (const RefusedClient& each : relay.refused) {
    refused.push_back(json::object{{"host", each.host},
                                   {"user", or_null(each.user)},
                                   {"reason", each.reason},
                                   {"times", each.times},
                                   {"age_seconds", as_seconds(now - each.last_at)}});
  }
  return json::object{{"url", relay.url},
                      {"pin", relay.pin},
                      {"serving", relay.is_serving},
                      {"connections", relay.connections},
                      {"sessions", relay.sessions},
                      {"refusals", relay.refusals},
                      {"subscribers", std::move(subscribers)},
                      {"refused", std::move(refused)}};
}

json::object server_json(const std::string& url, const ServerHistory& server) {
  json::array losses;
  for (const Loss& loss : server.recent_losses)
    losses.push_back(json::object{{"at", in_utc(loss.at)}, {"cause", loss.cause}});
  return {{"server", url},
          {"listed", server.listed},
          {"sessions", server.sessions},
          {"losses", server.losses},
          {"last_commit", or_null(server.last_commit ? in_utc(*server.last_commit) : "")},
          {"recent_losses", std::move(losses)}};
}

json::array feeds_json(const db::Health& health) {
  json::array feeds;
  for (const auto& [name, figures] : health.feeds) {
    json::object feed = health_json(figures);
    feed["name"] = or_null(name);
    feeds.push_back(std::move(feed));
  }
  return feeds;
}

std::string longest_in_call(const db::Graph& graph) {
  std::pair<Duration, std::string> longest{noticeable_delay, ""};
  for (const auto& [name, subgraph] : db::Access::named_subgraphs(graph))
    longest = std::max(longest, {subgraph.health.time_in_call, name});
  return longest.second;
}

json::object subgraphs_json(const Report& report) {
  json::object subgraphs = health_json(report.health.subgraphs);
  subgraphs["in_call"] = or_null(report.stuck_subgraph);
  return subgraphs;
}

}  // namespace

json::object difference_json(const db::Difference& difference) {
  return {{"added", difference.added}, {"changed", difference.changed}, {"deleted", difference.deleted}};
}

json::object health_json(const db::FeedHealth& health) {
  return {{"count", health.count},
          {"synced", health.synced},
          {"backlog", health.backlog},
          {"lag_seconds", as_seconds(health.lag)},
          {"call_seconds", as_seconds(health.time_in_call)},
          {"failing", health.failing},
          {"problem", or_null(health.problem)},
          {"errors", health.errors}};
}

Report::Report(const Client& client, const Options& options, const Readiness& readiness)
    : is_ready{readiness.why_not(client).empty()}, status{client.status()} {
  // After the status, so that "synced" never stands over the counts of an older graph.
  {
    const db::View view = client.graph().read();
    counts = view.counts();
    types = view.counts_by_type();
  }
  pinned_memory = client.graph().pinned_memory();
  health = client.graph().health();
  if (health.subgraphs.time_in_call >= noticeable_delay) stuck_subgraph = longest_in_call(client.graph());
  history = ClientAccess::history(client);
  if (options.relay) relay = options.relay();
  now = Clock::now();
}

std::optional<Duration> Report::data_age() const {
  if (status.state == State::synced) return Duration::zero();
  return status.stale_since ? std::optional{now - *status.stale_since} : std::nullopt;
}

json::object status_json(const Report& report) {
  const Status& status = report.status;
  json::array sessions;
  for (const SessionStatus& session : status.sessions) sessions.push_back(session_json(session, report.now));
  json::array servers;
  for (const auto& [url, server] : report.history.servers) servers.push_back(server_json(url, server));
  json::array transitions;
  for (const Transition& each : report.history.transitions) {
    transitions.push_back(json::object{{"at", in_utc(each.at)},
                                       {"state", to_string(each.state)},
                                       {"server", or_null(each.server)},
                                       {"reason", each.reason},
                                       {"move", move_json(each.move)}});
  }
  const Marker marker = status.marker.value_or(Marker{});
  return {{"state", to_string(status.state)},
          {"server", or_null(status.server)},
          {"reason", status.reason},
          {"time", in_utc(std::chrono::system_clock::now())},
          {"seconds_in_state", status.since == TimePoint{} ? 0 : as_seconds(report.now - status.since)},
          {"ready", report.is_ready},
          {"cached", status.cached},
          {"data_age_seconds", or_null(report.data_age())},
          {"database", or_null(marker.database)},
          {"generation", or_null(marker.generation)},
          {"discovery_problem", or_null(status.discovery_problem)},
          {"graph", json::object{{"nodes", report.counts.nodes},
                                 {"properties", report.counts.properties},
                                 {"links", report.counts.links}}},
          {"commits", status.counters.commits},
          {"committed", difference_json(status.counters.committed)},
          {"sessions", std::move(sessions)},
          {"servers", std::move(servers)},
          {"transitions", std::move(transitions)},
          {"standby", standby_json(status)},
          {"truth", truth_json(status, report.now)},
          {"relay", report.relay ? relay_json(*report.relay, report.now) : json::value{}},
          {"digest", or_null(marker.digest ? marker.digest->to_string() : "")},
          {"feeds", feeds_json(report.health)},
          {"subgraphs", subgraphs_json(report)},
          {"cache_problem", or_null(status.cache_problem)},
          {"login_problem", or_null(status.login_problem)},
          {"ground", name_or_null(status.ground)},
          {"doubt", name_or_null(status.doubt)},
          {"remedies", remedies_json(status.remedies)},
          {"disputes", disputes_json(status.disputes)},
          {"ever_synced", status.ever_synced}};
}

}  // namespace ifmap_v1::introspection
