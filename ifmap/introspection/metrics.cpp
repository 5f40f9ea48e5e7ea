#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "base/escape.hpp"
#include "ifmap/introspection/report.hpp"

namespace ifmap_v1::introspection {
namespace {

/// Prometheus's text format.
class Exposition {
 public:
  /// The samples that follow belong to this metric. Those named `_total` are counters.
  Exposition& metric(std::string_view name, std::string_view help) {
    name_ = fmt::format("ifmap_{}", name);
    out_ += fmt::format("# HELP {} {}\n", name_, help);
    out_ += fmt::format("# TYPE {} {}\n", name_, name.ends_with("_total") ? "counter" : "gauge");
    return *this;
  }

  // The plus makes a number of a bool.
  void sample(auto value) { out_ += fmt::format("{} {}\n", name_, +value); }
  void sample(std::string_view label, std::string_view text, auto value) {
    std::string escaped = printable(text);
    boost::replace_all(escaped, R"(\)", R"(\\)");
    boost::replace_all(escaped, R"(")", R"(\")");
    out_ += fmt::format("{}{{{}=\"{}\"}} {}\n", name_, label, escaped, +value);
  }

  std::string text() && { return std::move(out_); }

 private:
  std::string out_;
  std::string name_;
};

void expose_sync(Exposition& out, const Report& report) {
  const Status& status = report.status;
  out.metric("state", "1 for the state that the client is in.");
  for (const State state :
       {State::stopped, State::connecting, State::loading, State::waiting, State::held, State::synced})
    out.sample("state", to_string(state), state == status.state);
  out.metric("ready", "1 once a confirmed graph is held, and the named feeds have dealt with it.")
      .sample(report.is_ready);
  out.metric("data_age_seconds", "For how long the graph has not been known to be current.");
  if (const std::optional<Duration> age = report.data_age()) out.sample(as_seconds(*age));
  out.metric("generation", "The generation that the graph was committed under.");
  if (status.marker && status.marker->generation)
    out.sample("database", status.marker->database, *status.marker->generation);
  out.metric("discovery_up", "0 while discovery has a problem.").sample(status.discovery_problem.empty());
  out.metric("cache_up", "0 while the cache cannot be saved.").sample(status.cache_problem.empty());
  out.metric("login_up", "0 while a server refuses a login that has been replaced.")
      .sample(status.login_problem.empty());
  out.metric("pending_deletes", "Items that committing the session with this server would delete.");
  for (const SessionStatus& session : status.sessions)
    out.sample("server", session.server, session.pending.deleted);
  out.metric("disputed_items", "Items that the graph keeps against its server's word, or that are stale.");
  std::map<std::string_view, std::size_t> by_cause{{to_string(Doubt::earlier_state), 0},
                                                   {to_string(Doubt::stale), 0}};
  for (const Dispute& dispute : status.disputes) by_cause[to_string(dispute.cause)] += dispute.items;
  for (const auto& [cause, items] : by_cause) out.sample("cause", cause, items);
  out.metric("releasable", "1 if a release would end the wait for this server.");
  for (const SessionStatus& session : status.sessions)
    out.sample("server", session.server, session.releasable);
  out.metric("poll_reply_age_seconds", "The time since this server last answered a poll.");
  for (const SessionStatus& session : status.sessions) {
    if (session.last_poll_reply)
      out.sample("server", session.server, as_seconds(report.now - *session.last_poll_reply));
  }
}

void expose_standby(Exposition& out, const Status& status) {
  if (!status.standby) return;
  const StandbyStatus& standby = *status.standby;
  // With no label, so that an alert's clock runs on while one standby after another is tried.
  out.metric("standby_ready", "1 if a standby would take over at once.").sample(standby.ready);
  out.metric("standby_differing_items",
             "Items in which the standby has differed from the graph for over 5 s.");
  if (!standby.server.empty()) out.sample("server", standby.server, standby.differing_items);
  out.metric("standby_takeovers_total", "How often a standby has become the source.")
      .sample(status.counters.takeovers);
}

void expose_truth(Exposition& out, const Report& report) {
  if (!report.status.truth) return;
  const TruthStatus& truth = *report.status.truth;
  out.metric("truth_up", "0 if the last question or probe to the source of truth had a problem.")
      .sample(truth.problem.empty());
  out.metric("truth_asking", "1 while a question to it is open.").sample(!truth.question.empty());
  out.metric("truth_questions_total", "Questions that it was asked.").sample(truth.questions);
  out.metric("truth_failures_total", "Questions and probes that got no answer, or left items in doubt.")
      .sample(truth.failures);
  out.metric("kept_items", "Items that the graph keeps though its server lacks them.");
  out.sample("kind", "expected", truth.kept - truth.unattached);
  out.sample("kind", "unattached", truth.unattached);
  out.metric("kept_seconds", "For how long items have been kept.")
      .sample(as_seconds(report.now - truth.kept_since.value_or(report.now)));
}

/// Subscribers get no label, because their ports change with each session.
void expose_relay(Exposition& out, const RelayStatus& relay) {
  SubscriberStatus worst;
  for (const SubscriberStatus& subscriber : relay.subscribers) {
    worst.backlog = std::max(worst.backlog, subscriber.backlog);
    worst.lag = std::max(worst.lag, subscriber.lag);
  }
  out.metric("relay_serving", "0 while the relay has no graph, and refuses sessions.")
      .sample(relay.is_serving);
  out.metric("relay_connections", "Connections to the relay.").sample(relay.connections);
  out.metric("relay_sessions", "Sessions of the relay.").sample(relay.sessions);
  out.metric("relay_subscribers", "Those of them that have subscribed.").sample(relay.subscribers.size());
  out.metric("relay_backlog_items", "The largest backlog of a subscriber.").sample(worst.backlog);
  out.metric("relay_lag_seconds", "The largest lag of a subscriber.").sample(as_seconds(worst.lag));
  out.metric("relay_refusals_total", "Wrong logins, and connections and sessions that were past a limit.")
      .sample(relay.refusals);
}

/// Subgraphs are summed, because there may be thousands.
void expose_feeds(Exposition& out, const db::Health& health) {
  const auto expose = [&](std::string_view metric, std::string_view help, auto figure) {
    out.metric(metric, help);
    for (const auto& [name, feed] : health.feeds)
      out.sample("feed", name.empty() ? "(unnamed)" : name, figure(feed));
    out.sample("feed", "(subgraphs)", figure(health.subgraphs));
  };
  using Feed = const db::FeedHealth&;
  expose("feed_backlog", "Changes or keys that the application has not dealt with.",
         [](Feed feed) { return feed.backlog; });
  expose("feed_lag_seconds", "The age of the oldest of them.",
         [](Feed feed) { return as_seconds(feed.lag); });
  expose("feed_call_seconds", "For how long a callback has been running.",
         [](Feed feed) { return as_seconds(feed.time_in_call); });
  expose("feed_failing", "Feeds and keys that are being tried again, and feeds that have lost changes.",
         [](Feed feed) { return feed.failing; });
  expose("feed_errors_total", "Calls that have thrown.", [](Feed feed) { return feed.errors; });
  out.metric("subgraphs", "Live subgraphs.").sample(health.subgraphs.count);
}

void expose_totals(Exposition& out, const Report& report) {
  out.metric("sessions_total", "Subscriptions that were begun.");
  for (const auto& [url, server] : report.history.servers) out.sample("server", url, server.sessions);
  out.metric("sessions_lost_total", "Subscriptions that failed or were given up.");
  for (const auto& [url, server] : report.history.servers) out.sample("server", url, server.losses);
  const Counters& counters = report.status.counters;
  out.metric("commits_total", "Commits, including those that changed nothing.").sample(counters.commits);
  out.metric("committed_items_total", "Items that commits have added, changed and deleted.");
  out.sample("change", "added", counters.committed.added);
  out.sample("change", "changed", counters.committed.changed);
  out.sample("change", "deleted", counters.committed.deleted);
}

void expose_graph(Exposition& out, const Report& report) {
  out.metric("graph_items", "Properties and links in the graph.").sample(report.counts.items());
  out.metric("graph_nodes", "Nodes in the graph.");
  for (const auto& [type, count] : report.types.nodes) out.sample("type", type, count);
  out.metric("graph_links", "Links in the graph.");
  for (const auto& [type, count] : report.types.links) out.sample("type", type, count);
  out.metric("graph_pinned_bytes",
             "Memory of earlier versions of the graph, which views or feeds still hold.")
      .sample(report.pinned_memory);
}

}  // namespace

std::string metrics_text(const Report& report) {
  Exposition out;
  expose_sync(out, report);
  expose_standby(out, report.status);
  expose_truth(out, report);
  if (report.relay) expose_relay(out, *report.relay);
  expose_feeds(out, report.health);
  expose_totals(out, report);
  expose_graph(out, report);
  return std::move(out).text();
}

}  // namespace ifmap_v1::introspection
