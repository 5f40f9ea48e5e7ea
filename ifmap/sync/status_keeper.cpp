#include "ifmap/sync/status_keeper.hpp"

#include <algorithm>
#include <utility>

namespace ifmap_v1::sync {
namespace {

std::string name_of(const Session& session) {
  return (session.role() == Role::standby ? "standby " : "") + session.server();
}

}  // namespace

void StatusKeeper::on_cache_loaded(const std::optional<Marker>& marker, TimePoint saved_at) {
  status_.stale_since = saved_at;
  status_.marker = marker;
  status_.cached = true;
}

void StatusKeeper::on_discovery_problem(const std::string& problem, Agenda& agenda) {
  const bool is_new = std::exchange(status_.discovery_problem, problem) != problem;
  if (is_new && !problem.empty()) agenda.warn("discovery: " + problem);
}

void StatusKeeper::on_lost(const Session& session, const Error& error, Agenda& agenda) {
  if (session.is_synced() && error.cause == Cause::timed_out) status_.stale_since = current_at_;
  ++status_.counters.sessions_lost;
  warn_of_loss(session, name_of(session) + ": " + error.message, agenda);
  agenda.add(Lost{session.server(), error.message});
}

void StatusKeeper::on_left(const Session& session, const std::string& why, Agenda& agenda) {
  warn_of_loss(session, "left " + name_of(session) + ": " + why, agenda);
  agenda.add(Lost{session.server(), "left: " + why});
}

void StatusKeeper::warn_of_loss(const Session& session, const std::string& message, Agenda& agenda) {
  if (session.role() != Role::standby) last_loss_ = message;
  agenda.warn(message);
}

void StatusKeeper::on_committed(const db::Difference& difference, const std::optional<Marker>& marker,
                                TimePoint now) {
  current_at_ = now;
  status_.marker = marker;
  status_.cached = false;
  status_.stale_since.reset();
  ++status_.counters.commits;
  status_.counters.committed += difference;
}

void StatusKeeper::summarise(const Sessions& sessions, const Servers& servers, TimePoint now,
                             Agenda& agenda) {
  status_.sessions.clear();
  for (const Session& session : sessions) {
    if (session.role() != Role::standby) status_.sessions.push_back(session.report(now));
  }

  SessionStatus leading = leading_session(servers);
  if (leading.reason.empty()) leading.reason = last_loss_.empty() ? "starting" : last_loss_;
  const bool has_moved = leading.state != status_.state || leading.server != status_.server;
  if (!has_moved && leading.reason == status_.reason) return;

  if (has_moved) status_.since = now;
  if (status_.state == State::synced && leading.state != State::synced && !status_.stale_since)
    status_.stale_since = now;
  status_.state = leading.state;
  status_.server = std::move(leading.server);
  status_.reason = std::move(leading.reason);
  agenda.add(Announce{status_});
}

/// The one that has come furthest, or else the one that will be opened next.
SessionStatus StatusKeeper::leading_session(const Servers& servers) const {
  if (!status_.sessions.empty())
    return *std::ranges::max_element(status_.sessions, {}, &SessionStatus::state);
  if (const auto next = servers.choice().next([](const std::string&) { return false; }))
    return {.server = next->url};
  const std::string& problem = status_.discovery_problem;
  return {.reason = "waiting for discovery" + (problem.empty() ? "" : ": " + problem)};
}

}  // namespace ifmap_v1::sync
