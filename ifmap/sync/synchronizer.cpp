#include "ifmap/sync/synchronizer.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/invariant.hpp"

namespace ifmap_v1::sync {
namespace {

using namespace std::chrono_literals;

/// Each session may hold a whole graph in its stage.
constexpr std::size_t most_sessions = 3;
/// How often the markers of the servers beyond that limit are read.
constexpr Duration marker_interval = 5s;
/// How long our server's generation may stand still before the others are asked for theirs...
constexpr Duration idle_time = 60s;
/// ...and how long it then has to catch up.
constexpr Duration lag_grace = 30s;

/// `visit` may destroy the session that it is given.
template <class Visit>
void for_each_session(Sessions& sessions, Visit visit) {
  for (auto next = sessions.begin(); next != sessions.end();) visit(*next++);
}

}  // namespace

Synchronizer::Synchronizer(db::Graph& graph, Policy policy, Random::result_type seed)
    : graph_{&graph}, policy_{std::move(policy)}, gate_{policy_}, servers_{policy_, seed} {}

void Synchronizer::resume(const Provenance& provenance, bool is_bare_root, TimePoint saved_at) {
  gate_.resume(provenance.position, is_bare_root);
  marker_ = provenance.marker;
  status_.on_cache_loaded(marker_, saved_at);
}

// Events

void Synchronizer::on_listing(discovery::Listing listing) {
  if (listing.servers.empty()) return on_discovery_problem("it lists no server");
  on_discovery_problem({});
  servers_.on_listing(std::move(listing));
  survey_.forget_dropped_servers();
  for_each_session(sessions_, [this](const Session& session) {
    if (!servers_.choice().lists(session.server())) leave(session, "discovery no longer lists it");
  });
}

void Synchronizer::on_discovery_problem(const std::string& problem) {
  status_.on_discovery_problem(problem, agenda_);
}

void Synchronizer::on_subscribed(SessionId id, TimePoint now) {
  if (Session* session = find(id)) session->on_subscribed(now);
}

void Synchronizer::on_too_shallow(SessionId id) {
  if (Session* session = find(id)) session->candidate().set_too_shallow();
}

bool Synchronizer::on_entries(SessionId id, std::span<const Entry> entries) {
  Session* session = find(id);
  if (session == nullptr) return true;
  session->on_entries(entries);
  return session->candidate().broken_limit().empty();
}

void Synchronizer::on_snapshot_bytes(SessionId id, std::uint64_t bytes, std::optional<std::uint64_t> total) {
  if (Session* session = find(id)) session->on_snapshot_bytes(bytes, total);
}

void Synchronizer::on_reply_end(SessionId id, bool had_snapshot, TimePoint now) {
  Session* session = find(id);
  if (session == nullptr) return;
  if (had_snapshot || session->candidate().has_snapshot()) {
    session->on_reply_end(now);
    servers_.on_reply_end(*session, had_snapshot, now);
  } else if (session->candidate().is_reading()) {
    // The server has dropped the snapshot, and will not send another in this session.
    agenda_.add(Close{id});
    lose(*session, {Cause::bad_reply, "bad reply: changes came without a snapshot"}, now);
  }
}

void Synchronizer::on_open_reply(SessionId id, std::optional<TimePoint> since) {
  if (Session* session = find(id)) session->on_open_reply(since);
}

void Synchronizer::on_answer(SessionId id, const ProbeAnswer& answer, TimePoint now) {
  Session* session = find(id);
  if (session == nullptr) return;
  session->on_answer(answer, now);
  servers_.embedded().note(session->server(), answer.is_embedded, now);
  if (session->is_synced() && !answer.has_unread) status_.on_source_current(now);
}

void Synchronizer::on_marker_read(SessionId id, const MarkerReading& reading, TimePoint now) {
  if (const std::optional<std::string> server = survey_.on_answer(id, reading.marker, now))
    servers_.embedded().note(*server, reading.is_embedded, now);
}

void Synchronizer::on_failure(SessionId id, const Error& error, TimePoint now) {
  if (const Session* session = find(id)) return lose(*session, error, now);
  survey_.on_answer(id, std::nullopt, now);
}

void Synchronizer::on_setup_timeout(SessionId id, Error error, TimePoint now) {
  const Session* session = find(id);
  if (session == nullptr) return;
  servers_.setup_limits().lengthen(session->server());
  error.message += "; if it is only slow, raise --setup-timeout";
  lose(*session, error, now);
}

void Synchronizer::on_all_failed(const Error& error, TimePoint now) {
  agenda_.take_actions();
  if (committing_ && committing_->has_changed_the_graph) {
    // Memory ran out just after a commit. The graph must still not go back from where that took it.
    const Candidate& source = committing_->session->candidate();
    marker_ = source.marker().marker();
    gate_.committed_without_details(marker_, source.is_bare_root());
  }
  committing_.reset();
  survey_ = MarkerSurvey{servers_};
  for_each_session(sessions_, [&](const Session& session) { lose(session, error, now); });
}

void Synchronizer::on_committed(const db::Difference& difference, TimePoint now) {
  invariant(committing_.has_value(), "only a commit that was asked for is reported");
  committing_->has_changed_the_graph = true;
  Session& source = *committing_->session;
  gate_.committed(source.candidate(), difference, committing_->is_released, now);

  const std::optional<Marker> marker = source.candidate().marker().marker();
  if (source.role() != Role::source || marker != marker_) {
    marker_ = marker;
    marker_since_ = now;
    survey_.forget_findings();
  }
  source.on_committed(std::exchange(committing_, std::nullopt)->verdict, now);
  status_.on_committed(difference, marker_, now);
  if (!difference.empty()) {
    agenda_.add(
        Log{LogLevel::debug, fmt::format("{}: committed {} added, {} changed, {} deleted", source.server(),
                                         difference.added, difference.changed, difference.deleted)});
  }

  // The others' stages are differences against a graph that is no more.
  for_each_session(sessions_, [&](const Session& other) {
    if (&other == &source) return;
    if (!other.candidate().is_slow()) return close(other);
    servers_.choice().failed(other.server(), now);
    leave(other, "its reply was too slow");
  });
}

Result<std::vector<db::Item>> Synchronizer::pending_deletes(const std::string& server,
                                                            const db::DeletesPage& page) const {
  const Session* session = session_with(sessions_, server);
  if (session == nullptr || !session->candidate().has_snapshot())
    return Error{Cause::refused, "there is no snapshot from " + server};
  return session->candidate().stage().missing_items(page);
}

Result<> Synchronizer::release(const std::string& server, std::size_t deletes, const std::string& hold_id) {
  Session* session = session_with(sessions_, server);
  if (session == nullptr || !session->verdict().releasable)
    return Error{Cause::refused, "nothing from " + server + " awaits a release"};
  Result<> granted = session->release({deletes, hold_id});
  if (granted) agenda_.warn(fmt::format("{}: released, with {} deletes", server, deletes));
  return granted;
}

// Sessions

Session* Synchronizer::find(SessionId id) {
  const auto found = std::ranges::find(sessions_, id, &Session::id);
  return found == sessions_.end() ? nullptr : &*found;
}

void Synchronizer::subscribe(const std::string& server, TimePoint now) {
  invariant(session_with(sessions_, server) == nullptr, "a server has one session at most");
  survey_.forget(server, agenda_);
  Subscribe action{agenda_.new_id(), server, servers_.setup_limits().of(server)};
  sessions_.emplace_back(action, Candidate{*graph_, policy_, server, servers_.last_look(server)}, policy_,
                         now);
  servers_.choice().trying(server);
  status_.on_opened();
  agenda_.add(std::move(action));
}

void Synchronizer::lose(const Session& session, const Error& error, TimePoint now) {
  // Out of the list first: if memory is short, the rest may throw, and the stage is what takes it.
  Sessions lost;
  lost.splice(lost.end(), sessions_, std::ranges::find(sessions_, session.id(), &Session::id));
  servers_.on_lost(session, error, now);
  survey_.forget_findings();
  status_.on_lost(session, error, agenda_);
  agenda_.add(Rediscover{});
}

void Synchronizer::leave(const Session& session, const std::string& why) {
  status_.on_left(session, why, agenda_);
  close(session);
}

void Synchronizer::close(const Session& session) {
  agenda_.add(Close{session.id()});
  sessions_.erase(std::ranges::find(sessions_, session.id(), &Session::id));
}

// Decisions

std::vector<Action> Synchronizer::advance(TimePoint now) {
  invariant(!committing_, "a commit is reported before the next step");
  agenda_.forget_deadline();
  drop_those_over_a_limit(now);
  for (Session& session : sessions_) {
    watch_open_reply(session, now);
    if (session.is_ready_for_a_verdict()) judge(session, now);
    if (committing_) return {Commit{session.server(), &session.candidate().stage_to_commit()}};
  }
  for (Session& session : sessions_) {
    if (session.is_shut_out()) session.probe_when_due(now, agenda_);
  }
  check_roles();
  const auto synced = std::ranges::find_if(sessions_, &Session::is_synced);
  if (synced != sessions_.end()) leave_if_lagging(*synced, now);
  open_next(now);
  status_.summarise(sessions_, servers_, now, agenda_);
  return agenda_.take_actions();
}

void Synchronizer::drop_those_over_a_limit(TimePoint now) {
  for_each_session(sessions_, [&](const Session& session) {
    if (session.candidate().broken_limit().empty()) return;
    agenda_.add(Close{session.id()});
    lose(session, {Cause::bad_reply, session.candidate().broken_limit()}, now);
  });
}

void Synchronizer::watch_open_reply(Session& session, TimePoint now) {
  const bool was_synced = session.is_synced();
  session.watch_open_reply(now, agenda_);
  if (was_synced && !session.is_synced()) status_.on_source_slow(session.reply_open_since());
}

void Synchronizer::judge(Session& session, TimePoint now) {
  std::vector<const Candidate*> witnesses;
  for (const Session& other : sessions_) {
    if (&other != &session) witnesses.push_back(&other.candidate());
  }
  auto [verdict, findings] = gate_.judge(session.candidate(), witnesses, now);
  gate_.remember(findings, session.candidate(), now);

  const bool is_released = session.check_release() && verdict.releasable;
  if (is_released) verdict = gate_.release(session.candidate());
  if (verdict.state == State::synced && session.has_something_to_commit()) {
    committing_ = {&session, std::move(verdict), is_released};
  } else {
    session.accept(std::move(verdict), now);
  }
}

/// A server that its publisher has stopped feeding looks just like one whose database is idle. Only the other
/// servers' generations tell them apart.
void Synchronizer::leave_if_lagging(const Session& source, TimePoint now) {
  if (!marker_ || !marker_->generation || policy_.end_of_rib == EndOfRib::none) return;
  if (now < marker_since_ + idle_time) return agenda_.wake_at(marker_since_ + idle_time);

  // First, so that no server is passed over unasked for one that was lost.
  survey_.ask_when_due(sessions_, idle_time, now, agenda_);
  const MarkerSurvey::Finding* ahead = survey_.one_ahead_of(*marker_);
  if (ahead == nullptr) return;
  if (now < ahead->at + lag_grace) return agenda_.wake_at(ahead->at + lag_grace);
  servers_.choice().failed(source.server(), now);
  servers_.choice().prefer(ahead->server);
  leave(source, "it has stayed behind " + ahead->server);
  survey_.forget_findings();
}

/// One at a time, and only while every open session has shown that it will not do. None is closed to make
/// room: a new subscription is costly for the server, and would restart the session's clocks.
void Synchronizer::open_next(TimePoint now) {
  const auto will_not_do = [](const Session& session) {
    return session.candidate().is_slow() || session.is_shut_out();
  };
  if (!std::ranges::all_of(sessions_, will_not_do)) return;
  if (sessions_.size() >= session_limit()) return look_beyond_the_limit(now);

  const auto next = servers_.choice().next([&](const std::string& server) {
    const TimePoint free_at = servers_.embedded().may_be_subscribed_at(server);
    if (now < free_at) agenda_.wake_at(free_at);
    return now < free_at || session_with(sessions_, server) != nullptr;
  });
  if (!next) return;
  if (now < next->not_before) return agenda_.wake_at(next->not_before);
  subscribe(next->url, now);
}

/// Contrail's embedded server is never half filled. If it would delete nothing, its fellows have nothing to
/// add, and each subscription to them would leak.
std::size_t Synchronizer::session_limit() const {
  std::size_t count = 0;
  for (const Session& session : sessions_) {
    const Candidate& candidate = session.candidate();
    const bool is_enough = servers_.embedded().contains(session.server()) && candidate.has_snapshot() &&
                           !candidate.is_slow() && !candidate.is_bare_root() && candidate.missing() == 0;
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
    leave(last, server + " has a marker");
  }
  subscribe(server, now);
}

void Synchronizer::check_roles() const {
  invariant(std::ranges::count(sessions_, Role::source, &Session::role) <= 1, "there is one source at most");
  invariant(sessions_.size() <= most_sessions + 1, "there is one session beyond the limit at most");
  for (const Session& session : sessions_) {
    invariant(!session.is_synced() || (session.role() == Role::source && sessions_.size() == 1),
              "a synced session is the source, and has no contender");
  }
}

}  // namespace ifmap_v1::sync
