// The part of Roster that decides when a session is opened, and to which server.

#include <algorithm>

#include "base/invariant.hpp"
#include "ifmap/sync/schedule/roster.hpp"

namespace ifmap_v1::sync {
namespace {

/// How often the markers of the servers beyond the limit on sessions are read.
constexpr std::chrono::seconds marker_interval{5};
/// An embedded server is asked only to learn whether another kind of server has taken its address.
constexpr std::chrono::hours embedded_interval{1};

}  // namespace

/// One at a time, and only while every contender has shown that it will not do. None is closed to make room:
/// a new subscription is costly for the server, and would restart the session's clocks.
void Roster::open_sessions(TimePoint now) {
  invariant(sessions_.size() <= most_sessions + 1, "there is one session beyond the limit at most");
  const auto is_still_viable = [&](const Session& session) {
    if (session.is_standby() || session.is_slow()) return false;
    const bool may_be_cleared = session.may_be_cleared_until() > now;
    if (may_be_cleared) actions_->wake_at(session.may_be_cleared_until());
    if (session.is_source()) return may_be_cleared && session.last_report().doubt == Doubt::asking;
    return may_be_cleared || session.state() < State::waiting;
  };
  if (std::ranges::any_of(sessions_, is_still_viable) || resubscribe_if_changes_were_lost(now)) return;

  const Session* usable = usable_source(now);
  if (usable == nullptr) {
    if (sessions_.size() >= session_limit()) return look_beyond_the_limit(now);
    if (const std::optional<std::string> server = next_server(now)) subscribe(*server, Contender{}, now);
  } else if (usable->is_synced()) {
    if (policy_->keeps_a_standby && sessions_.size() == 1) open_standby(now);
    open_if_lagging(now);
  }
}

std::optional<std::string> Roster::next_server(TimePoint now) {
  const auto next = servers_.choice().next([&](const std::string& server) {
    const auto& embedded = servers_[server].embedded;
    const bool is_put_off = embedded && now < embedded->may_be_subscribed_at;
    if (is_put_off) actions_->wake_at(embedded->may_be_subscribed_at);
    return is_put_off || is_in_use(server);
  });
  if (!next) return std::nullopt;
  if (now >= next->not_before) return next->url;
  actions_->wake_at(next->not_before);
  return std::nullopt;
}

/// irond does not report every delete, and only a new snapshot is sure to be right.
bool Roster::resubscribe_if_changes_were_lost(TimePoint now) {
  const auto suspect = std::ranges::find_if(sessions_, [&](const Session& session) {
    if (!session.is_whole() || !session.digest().suspects_a_lost_change()) return false;
    if (!session.is_standby() && !session.is_waiting()) return false;
    const TimePoint not_before = servers_[session.server()].resubscriptions.not_before;
    if (now < not_before) actions_->wake_at(not_before);
    return now >= not_before;
  });
  if (suspect == sessions_.end()) return false;

  const std::string server = suspect->server();
  servers_.on_resubscribed(server, now);
  actions_->warn(server + ": " + protocol::digest_mismatch +
                 "; subscribing afresh, in case a change was lost");
  const Role role = suspect->is_standby() ? Role{Standby{}} : Contender{suspect->marker()};
  close(*suspect);
  subscribe(server, role, now);
  return true;
}

void Roster::open_standby(TimePoint now) {
  if (now < standby_keeper_.may_open_at()) return actions_->wake_at(standby_keeper_.may_open_at());
  if (const std::optional<std::string> server = next_server(now)) subscribe(*server, Standby{}, now);
}

/// A server that its publisher has stopped feeding looks just like one whose database is idle. Only the other
/// servers' generations tell them apart.
void Roster::open_if_lagging(TimePoint now) {
  const std::optional<Marker>& ours = baseline_->marker();
  if (!ours || !ours->generation || policy_->end_of_rib == EndOfRib::none) return;
  if (now < baseline_->marker_since() + idle_time)
    return actions_->wake_at(baseline_->marker_since() + idle_time);

  const auto ahead = survey(idle_time, [&](const Marker& theirs) { return is_ahead(theirs, ours); }, now);
  if (!ahead || sessions_.size() >= most_sessions) return;
  const auto [marker, found_at] = servers_[*ahead].finding.value();
  if (now < found_at + lag_grace) return actions_->wake_at(found_at + lag_grace);
  subscribe(*ahead, Contender{marker}, now);
}

/// Contrail's embedded server is never half filled. If nothing of it is disputed, its fellows have nothing to
/// add, and each subscription to them would leak.
std::size_t Roster::session_limit() const {
  std::size_t count = 0;
  for (const Session& session : sessions_) {
    const bool is_enough = is_listed(session) && servers_.records().at(session.server()).embedded &&
                           session.has_snapshot() && !session.is_slow() && !session.is_bare_root() &&
                           session.disputes().open_after({}) == 0;
    if (++count < most_sessions && is_enough) return count;
  }
  return most_sessions;
}

/// A server that is known to have a good marker gets one place beyond the limit.
void Roster::look_beyond_the_limit(TimePoint now) {
  const auto is_good = [this](const Marker& marker) { return !baseline_->is_below_floor(marker); };
  const bool is_taken = sessions_.size() > session_limit();
  // A slow one keeps the place, or two large snapshots would take turns and neither would ever finish.
  const Session& last = sessions_.back();
  const std::optional<Marker>& of_the_last = last.last_report().marker;
  if (is_taken && (last.is_slow() || (of_the_last && is_good(*of_the_last)))) return;

  const std::optional<std::string> server = survey(marker_interval, is_good, now);
  if (!server) return;
  discovery::ServerChoice& choice = servers_.choice();
  if (now < choice.not_before(*server)) return actions_->wake_at(choice.not_before(*server));
  if (is_taken) {
    choice.failed(last.server(), now);  // Or two that each disappoint would take turns without a pause.
    leave(last, *server + " has a marker", now);
  }
  subscribe(*server, Contender{}, now);
}

std::optional<std::string> Roster::survey(Duration interval, const std::function<bool(const Marker&)>& passes,
                                          TimePoint now) {
  std::optional<std::string> found;
  for (const std::string& server : servers_.choice().urls()) {
    ServerRecord& record = servers_[server];
    if (is_in_use(server)) continue;
    if (!found && record.finding && record.finding->marker && passes(*record.finding->marker)) found = server;
    if (record.open_look) continue;
    TimePoint due = record.embedded ? record.embedded->seen_at + embedded_interval : TimePoint{};
    if (record.finding) due = std::max(due, record.finding->at + interval);
    if (now < due) {
      actions_->wake_at(due);
      continue;
    }
    record.open_look = actions_->new_id();
    actions_->add(ReadMarker{*record.open_look, server, record.last_look, to_compare_with(server)});
  }
  return found;
}

}  // namespace ifmap_v1::sync
