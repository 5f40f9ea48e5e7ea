// The part of Synchronizer that decides when a session is opened, and to which server.

#include <algorithm>

#include "base/invariant.hpp"
#include "ifmap/sync/synchronizer.hpp"

namespace ifmap_v1::sync {
namespace {

/// How often the markers of the servers beyond the limit on sessions are read.
constexpr std::chrono::seconds marker_interval{5};

}  // namespace

/// One at a time, and only while every contender has shown that it will not do. None is closed to make room:
/// a new subscription is costly for the server, and would restart the session's clocks.
void Synchronizer::open_sessions(TimePoint now) {
  const auto may_still_do = [&](const Session& session) {
    if (session.role() != Role::contender || session.candidate().is_slow()) return false;
    const bool may_be_cleared = session.may_be_cleared_until() > now;
    if (may_be_cleared) agenda_.wake_at(session.may_be_cleared_until());
    return may_be_cleared || !session.is_shut_out();
  };
  if (std::ranges::any_of(sessions_, may_still_do) || resubscribe_if_changes_were_lost(now)) return;

  const Session* source = source_that_will_do(now);
  if (source == nullptr) {
    if (sessions_.size() >= session_limit()) return look_beyond_the_limit(now);
    if (const std::optional<std::string> server = next_server(now)) subscribe(*server, now);
  } else if (source->is_synced()) {
    if (policy_.keeps_a_standby && sessions_.size() == 1) open_standby(now);
    open_if_lagging(now);
  }
}

std::optional<std::string> Synchronizer::next_server(TimePoint now) {
  const auto next = servers_.choice().next([&](const std::string& server) {
    const TimePoint free_at = servers_.embedded().may_be_subscribed_at(server);
    if (now < free_at) agenda_.wake_at(free_at);
    return now < free_at || session_with(sessions_, server) != nullptr;
  });
  if (!next) return std::nullopt;
  if (now >= next->not_before) return next->url;
  agenda_.wake_at(next->not_before);
  return std::nullopt;
}

Session& Synchronizer::subscribe(const std::string& server, TimePoint now) {
  invariant(session_with(sessions_, server) == nullptr, "a server has one session at most");
  survey_.forget(server, agenda_);
  Subscribe action{agenda_.new_id(), server, servers_.setup_limits().of(server)};
  Session& session = sessions_.emplace_back(
      action, Candidate{*graph_, policy_, server, servers_.last_look(server)}, policy_, now);
  if (has_a_feed(now)) session.candidate().keep_in_step();
  servers_.choice().trying(server);
  status_.on_opened();
  agenda_.add(std::move(action));
  return session;
}

/// irond does not report every delete, and only a new snapshot is sure to be right.
bool Synchronizer::resubscribe_if_changes_were_lost(TimePoint now) {
  for (const Session& session : sessions_) {
    const bool is_standby = session.role() == Role::standby;
    const Candidate& candidate = session.candidate();
    if (!candidate.is_whole() || !candidate.digest().suspects_a_lost_change()) continue;
    if (!is_standby && !session.is_shut_out()) continue;
    const std::string server = session.server();
    if (now < servers_.may_resubscribe_at(server)) {
      agenda_.wake_at(servers_.may_resubscribe_at(server));
      continue;
    }
    servers_.on_resubscribed(server, now);
    agenda_.warn(server + ": " + protocol::digest_mismatch +
                 "; subscribing afresh, in case a change was lost");
    const std::optional<Marker> marker = candidate.marker().marker();
    close(session);
    Session& fresh = subscribe(server, now);
    fresh.expect_marker(marker);
    if (is_standby) appoint_standby(fresh, now);
    return true;
  }
  return false;
}

void Synchronizer::open_standby(TimePoint now) {
  if (now < standby_keeper_.may_open_at()) return agenda_.wake_at(standby_keeper_.may_open_at());
  if (const std::optional<std::string> server = next_server(now))
    appoint_standby(subscribe(*server, now), now);
}

/// A server that its publisher has stopped feeding looks just like one whose database is idle. Only the other
/// servers' generations tell them apart.
void Synchronizer::open_if_lagging(TimePoint now) {
  if (!marker_ || !marker_->generation || policy_.end_of_rib == EndOfRib::none) return;
  if (now < marker_since_ + idle_time) return agenda_.wake_at(marker_since_ + idle_time);

  // First, so that no server is passed over unasked for one that was lost.
  survey_.ask_when_due(sessions_, idle_time, now, agenda_);
  const MarkerSurvey::Finding* ahead = survey_.one_ahead_of(*marker_);
  if (ahead == nullptr || sessions_.size() >= most_sessions) return;
  if (now < ahead->at + lag_grace) return agenda_.wake_at(ahead->at + lag_grace);
  const MarkerSurvey::Finding found = *ahead;  // Subscribing forgets it.
  subscribe(found.server, now).expect_marker(found.marker);
}

/// Contrail's embedded server is never half filled. If it would delete nothing, its fellows have nothing to
/// add, and each subscription to them would leak.
std::size_t Synchronizer::session_limit() const {
  std::size_t count = 0;
  for (const Session& session : sessions_) {
    const Candidate& candidate = session.candidate();
    const bool is_enough = servers_.embedded().contains(session.server()) && candidate.has_snapshot() &&
                           !candidate.is_slow() && !candidate.is_bare_root() && candidate.missing() == 0 &&
                           servers_.choice().lists(session.server());
    if (++count < most_sessions && is_enough) return count;
  }
  return most_sessions;
}

/// A server that is known to have a good marker gets one place beyond the limit.
void Synchronizer::look_beyond_the_limit(TimePoint now) {
  const bool is_taken = sessions_.size() > session_limit();
  // A slow one keeps the place, or two large snapshots would take turns and neither would ever finish.
  const Session& last = sessions_.back();
  if (is_taken && (last.candidate().is_slow() || (last.marker() && gate_.may_accept(*last.marker())))) return;

  survey_.ask_when_due(sessions_, marker_interval, now, agenda_);
  const MarkerSurvey::Finding* promising = survey_.one_acceptable_to(gate_);
  if (promising == nullptr) return;

  const std::string server = promising->server;
  discovery::ServerChoice& choice = servers_.choice();
  if (now < choice.not_before(server)) return agenda_.wake_at(choice.not_before(server));
  if (is_taken) {
    choice.failed(last.server(), now);  // Or two that each disappoint would take turns without a pause.
    leave(last, server + " has a marker", now);
  }
  subscribe(server, now);
}

}  // namespace ifmap_v1::sync
