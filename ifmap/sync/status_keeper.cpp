#include "ifmap/sync/status_keeper.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace ifmap_v1::sync {
namespace {

std::string name_of(const Session& session) {
  return (session.is_standby() ? "standby " : "") + session.server();
}

}  // namespace

void StatusKeeper::on_cache_loaded(const std::optional<Marker>& marker, TimePoint saved_at) {
  status_.stale_since = saved_at;
  status_.marker = marker;
  status_.cached = true;
}

void StatusKeeper::on_discovery_problem(const std::string& problem) {
  const bool is_new = std::exchange(status_.discovery_problem, problem) != problem;
  if (is_new && !problem.empty()) actions_->warn("discovery: " + problem);
}

void StatusKeeper::on_lost(const Session& session, const Error& error) {
  if (session.is_synced() && error.cause == Cause::timed_out) status_.stale_since = current_at_;
  ++status_.counters.sessions_lost;
  note_end(session, MoveCause::lost, error.message, name_of(session) + ": " + error.message);
  actions_->add(Lost{session.server(), error.message});
}

/// Only discovery makes the client leave a source that has no successor.
void StatusKeeper::on_left(const Session& session, const std::string& why) {
  note_end(session, MoveCause::unlisted, why, "left " + name_of(session) + ": " + why);
  actions_->add(Lost{session.server(), "left: " + why});
}

void StatusKeeper::note_end(const Session& session, MoveCause cause, const std::string& detail,
                            const std::string& message) {
  if (session.is_source()) end_of_the_source_ = {.from = session.server(), .cause = cause, .detail = detail};
  if (!session.is_standby()) last_loss_ = message;
  actions_->warn(message);
}

void StatusKeeper::on_new_source(const Session& successor, std::optional<Move> move, TimePoint now) {
  if (successor.as<Contender>()->has_stood_by) ++status_.counters.takeovers;
  if (!move) move = end_of_the_source_;
  end_of_the_source_.reset();
  if (!move || move->from == successor.server()) return;
  move->to = successor.server();
  move->at = now;
  actions_->add(
      Log{LogLevel::info, fmt::format("moved from {} to {}: {}", move->from, move->to, move->detail)});
  status_.last_move = std::move(move);
  has_news_ = true;
}

void StatusKeeper::on_committed(const Session& source, const Ruling& ruling, const db::Difference& difference,
                                TimePoint now) {
  status_.marker = source.baseline().marker();
  ++status_.counters.commits;
  status_.counters.committed += difference;
  if (ruling.proof.is_a_release) ++status_.counters.releases;
  if (!difference.empty()) {
    actions_->add(
        Log{LogLevel::debug, fmt::format("{}: committed {} added, {} changed, {} deleted", source.server(),
                                         difference.added, difference.changed, difference.deleted)});
  }
  if (!is_open(ruling.verdict)) return;
  current_at_ = now;
  status_.ever_synced = true;
  status_.cached = false;
  status_.stale_since.reset();
}

void StatusKeeper::on_truth(TruthStatus truth) {
  if (status_.truth) {
    truth.kept = status_.truth->kept;
    truth.unattached = status_.truth->unattached;
    truth.kept_since = status_.truth->kept_since;
  }
  status_.truth = std::move(truth);
}

void StatusKeeper::summarise(const std::list<Session>& sessions, const discovery::ServerChoice& servers,
                             TimePoint now) {
  status_.sessions.clear();
  for (const Session& session : sessions) {
    if (!session.is_standby()) status_.sessions.push_back(session.report(now));
  }

  const bool follows_a_source = !sessions.empty() && sessions.front().is_source() &&
                                sessions.front().doubts() && sessions.front().state() >= State::waiting;
  SessionStatus leading = follows_a_source ? status_.sessions.front() : leading_session(servers);
  if (leading.reason.empty()) leading.reason = last_loss_.empty() ? "starting" : last_loss_;
  const bool has_other_disputes = leading.state >= State::waiting && note_disputes(leading, now);
  for (const Session& session : sessions) {
    if (session.server() != leading.server) continue;
    if (session.staleness()) status_.stale_since = earliest(status_.stale_since, session.staleness()->since);
    if (session.is_source() && session.is_a_cut_off_relay() && leading.state != State::synced)
      status_.stale_since = session.relay()->current_at;
  }
  status_.ground = leading.ground;
  status_.doubt = leading.doubt;
  status_.remedies = std::move(leading.remedies);
  const bool has_moved = leading.state != status_.state || leading.server != status_.server;
  if (!std::exchange(has_news_, false) && !has_moved && !has_other_disputes &&
      leading.reason == status_.reason)
    return;

  if (has_moved) status_.since = now;
  if (status_.state == State::synced && leading.state != State::synced && !status_.stale_since)
    status_.stale_since = now;
  status_.state = leading.state;
  status_.server = std::move(leading.server);
  status_.reason = std::move(leading.reason);
  actions_->add(Announce{status_});
}

bool StatusKeeper::note_disputes(const SessionStatus& leading, TimePoint now) {
  const bool has_other_causes =
      !std::ranges::equal(status_.disputes, leading.disputes, {}, &Dispute::cause, &Dispute::cause);
  if (has_other_causes && leading.state == State::synced) {
    for (const Dispute& dispute : leading.disputes)
      actions_->warn(
          fmt::format("{}: keeping {} disputed items: {}", leading.server, dispute.items, dispute.reason));
    if (leading.disputes.empty() && status_.state == State::synced)
      actions_->add(Log{LogLevel::info, leading.server + ": no item is disputed any longer"});
  }
  status_.disputes = leading.disputes;
  if (!status_.truth) return has_other_causes;

  TruthStatus& truth = *status_.truth;
  truth.kept = truth.unattached = 0;
  for (const Dispute& dispute : leading.disputes) {
    const bool is_of_values = dispute.cause == Doubt::earlier_state || dispute.cause == Doubt::replay ||
                              dispute.cause == Doubt::stale;
    if (!is_of_values) truth.kept += dispute.items;
    if (dispute.cause == Doubt::unattached) truth.unattached = dispute.items;
  }
  truth.kept_since = truth.kept > 0 ? earliest(truth.kept_since, now) : std::nullopt;
  return has_other_causes;
}

/// The one that has come furthest, or else the one that will be opened next.
SessionStatus StatusKeeper::leading_session(const discovery::ServerChoice& servers) const {
  if (!status_.sessions.empty())
    return *std::ranges::max_element(status_.sessions, {}, &SessionStatus::state);
  if (const auto next = servers.next([](const std::string&) { return false; })) return {.server = next->url};
  const std::string& problem = status_.discovery_problem;
  return {.reason = "waiting for discovery" + (problem.empty() ? "" : ": " + problem)};
}

}  // namespace ifmap_v1::sync
