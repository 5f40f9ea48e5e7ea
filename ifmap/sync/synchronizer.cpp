#include "ifmap/sync/synchronizer.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <utility>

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
/// A sync that ends sooner than this is a flap, and does not reset the backoff.
constexpr Duration lasting_sync = 30s;

void enter(SessionStatus& status, Verdict verdict, TimePoint now) {
  if (status.state != verdict.state) status.since = now;
  status.state = verdict.state;
  status.reason = std::move(verdict.reason);
  status.releasable = verdict.releasable;
}

std::string hold_of(const Candidate& candidate) {
  std::ostringstream name;
  name << std::hex << std::setfill('0') << std::setw(10) << (candidate.stage().missing_fingerprint() >> 24U);
  return std::move(name).str();
}

void measure(SessionStatus& status, const Candidate& candidate) {
  status.marker = candidate.marker().marker();
  status.hold = status.state == State::synced ? "" : hold_of(candidate);
  status.items = candidate.stage().size();
  status.pending = candidate.stage().pending();
  status.deletes_by_type = candidate.stage().missing_by_type();
}

bool is_shut(const SessionStatus& status) {
  return status.state == State::waiting || status.state == State::held;
}

}  // namespace

Synchronizer::Synchronizer(db::Graph& graph, Policy policy, Random::result_type seed)
    : graph_{&graph},
      policy_{std::move(policy)},
      choice_{{policy_.retry_delay, policy_.max_retry_delay}, seed},
      gate_{policy_},
      setup_limits_{policy_.setup_timeout},
      embedded_{policy_.retry_delay, seed} {}

void Synchronizer::resume(const Provenance& provenance, bool is_bare_root, TimePoint saved_at) {
  gate_.resume(provenance.position, is_bare_root);
  status_.stale_since = saved_at;
  status_.marker = provenance.marker;
  status_.cached = true;
}

// Events

void Synchronizer::on_listing(discovery::Listing listing) {
  if (listing.servers.empty()) return on_discovery_problem("it lists no server");
  status_.discovery_problem.clear();
  choice_.update(std::move(listing));
  std::erase_if(failures_, [this](const auto& failure) { return !choice_.lists(failure.first); });
  for (auto session = sessions_.begin(); session != sessions_.end();) {
    const auto current = session++;
    if (!choice_.lists(current->status.server)) leave(current, "discovery no longer lists it");
  }
}

void Synchronizer::on_discovery_problem(const std::string& problem) {
  if (std::exchange(status_.discovery_problem, problem) == problem) return;
  actions_.emplace_back(Log{LogLevel::warning, "discovery: " + problem});
}

void Synchronizer::on_subscribed(SessionId id, TimePoint now) {
  const auto session = find(id);
  if (session != sessions_.end()) enter(session->status, {State::loading, "reading the snapshot"}, now);
}

void Synchronizer::on_too_shallow(SessionId id) {
  const auto session = find(id);
  if (session != sessions_.end()) session->candidate.set_too_shallow();
}

bool Synchronizer::on_entries(SessionId id, std::span<const Entry> entries) {
  const auto session = find(id);
  if (session == sessions_.end()) return true;
  session->candidate.on_entries(entries);
  if (!session->candidate.has_snapshot()) session->status.snapshot.items += entries.size();
  return session->candidate.excess().empty();
}

void Synchronizer::on_snapshot_bytes(SessionId id, std::uint64_t bytes, std::optional<std::uint64_t> total) {
  const auto session = find(id);
  if (session == sessions_.end()) return;
  session->overdue_at.reset();
  session->status.snapshot.bytes = bytes;
  session->status.snapshot.total_bytes = total;
}

void Synchronizer::on_reply_end(SessionId id, bool had_snapshot, TimePoint now) {
  const auto session = find(id);
  if (session == sessions_.end()) return;
  if (!had_snapshot && !session->candidate.has_snapshot()) {
    if (!session->candidate.is_reading()) return;
    // The server has dropped the snapshot, and will not send another in this session.
    actions_.emplace_back(Close{id});
    return lose(session, {Cause::bad_reply, "bad reply: changes came without a snapshot"}, now);
  }
  if (had_snapshot) setup_limits_.on_set_up(session->status.server, now - session->opened_at);
  session->candidate.on_reply_end(now);
  session->status.last_poll_reply = now;
  last_looks_[session->status.server] = session->candidate.marker().look();
  session->has_news = true;
  session->open_reply.on_poll_answered();
  failures_.erase(session->status.server);
}

void Synchronizer::on_open_reply(SessionId id, std::optional<TimePoint> since) {
  const auto session = find(id);
  if (session != sessions_.end()) session->open_reply.report(since);
}

void Synchronizer::on_answer(SessionId id, const ProbeAnswer& answer, TimePoint now) {
  const auto session = find(id);
  if (session == sessions_.end()) return;
  session->is_being_probed = false;
  embedded_.note(session->status.server, answer.is_embedded, now);
  session->candidate.on_answer(answer, now);
  // It stays slow until it answers in time, or each late answer would close the session that is beside it.
  const bool is_still_slow = session->candidate.is_slow() && now - answer.sent_at >= policy_.probe_timeout;
  session->open_reply.on_probe(answer.has_unread || is_still_slow, is_still_slow ? answer.sent_at : now);
  if (session->status.state == State::synced && !answer.has_unread) current_at_ = now;
}

void Synchronizer::on_marker_read(SessionId id, const MarkerReading& reading, TimePoint now) {
  if (const std::optional<std::string> server = survey_.end(id, reading.marker, now))
    embedded_.note(*server, reading.is_embedded, now);
}

void Synchronizer::on_failure(SessionId id, const Error& error, TimePoint now) {
  const auto session = find(id);
  if (session != sessions_.end()) return lose(session, error, now);
  survey_.end(id, std::nullopt, now);
}

void Synchronizer::on_setup_timeout(SessionId id, Error error, TimePoint now) {
  const auto session = find(id);
  if (session == sessions_.end()) return;
  setup_limits_.lengthen(session->status.server);
  error.message += "; if it is only slow, raise --setup-timeout";
  lose(session, error, now);
}

void Synchronizer::on_all_failed(const Error& error, TimePoint now) {
  actions_.clear();
  survey_ = {};
  items_before_commit_.reset();
  while (!sessions_.empty()) lose(sessions_.begin(), error, now);
}

/// The first commit, which needs the most memory, gets it before it changes anything.
bool Synchronizer::has_half_committed() const {
  return items_before_commit_ && (*items_before_commit_ > 0 || graph_->read().counts().items() > 0);
}

Result<std::vector<db::Item>> Synchronizer::pending_deletes(const std::string& server,
                                                            const db::DeletesPage& page) const {
  for (const Session& session : sessions_) {
    if (session.status.server == server && session.candidate.has_snapshot())
      return session.candidate.stage().missing_items(page);
  }
  return Error{Cause::refused, "there is no snapshot from " + server};
}

Result<> Synchronizer::release(const std::string& server, std::size_t deletes, const std::string& hold) {
  const auto session = std::ranges::find_if(
      sessions_, [&](const Session& each) { return each.status.server == server && each.status.releasable; });
  if (session == sessions_.end())
    return Error{Cause::refused, "nothing from " + server + " awaits a release"};
  if (const std::size_t now_pending = session->status.pending.deleted; now_pending != deletes) {
    return Error{Cause::refused, server + " would now delete " + std::to_string(now_pending) +
                                     " items, not " + std::to_string(deletes)};
  }
  if (!hold.empty() && hold != session->status.hold)
    return Error{Cause::refused, server + " would now delete other items than it would then"};
  session->released_hold = session->status.hold;
  actions_.emplace_back(
      Log{LogLevel::warning, server + ": released, with " + std::to_string(deletes) + " deletes"});
  return {};
}

// Sessions

Synchronizer::Sessions::iterator Synchronizer::find(SessionId id) {
  return std::ranges::find(sessions_, id, &Session::id);
}

bool Synchronizer::has_session(const std::string& server) const {
  return std::ranges::any_of(sessions_,
                             [&](const Session& session) { return session.status.server == server; });
}

bool Synchronizer::is_synced() const {
  return !sessions_.empty() && sessions_.front().status.state == State::synced;
}

void Synchronizer::subscribe(const std::string& server, TimePoint now) {
  // Two logins of one user would end each other.
  if (const std::optional<SessionId> reading = survey_.forget(server)) actions_.emplace_back(Close{*reading});
  const SessionId id{++last_id_};
  const Duration setup_limit = setup_limits_.of(server);
  sessions_.push_back({.id = id,
                       .candidate = Candidate{*graph_, policy_, server, last_looks_[server]},
                       .status = {.server = server, .since = now},
                       .opened_at = now});
  if (setup_limit > policy_.setup_timeout) sessions_.back().overdue_at = now + policy_.setup_timeout;
  choice_.trying(server);
  ++status_.counters.sessions_opened;
  actions_.emplace_back(Subscribe{id, server, setup_limit});
}

void Synchronizer::lose(Sessions::iterator session, const Error& error, TimePoint now) {
  const SessionStatus lost = std::move(session->status);
  sessions_.erase(session);
  const bool has_lasted = lost.state == State::synced && now - lost.since >= lasting_sync;
  if (has_lasted) choice_.reset_delays();
  // One that cannot be reached is most likely being restarted, which ends its leaks.
  if (has_lasted || error.cause == Cause::unreachable) embedded_.reset_delay(lost.server);
  if (lost.state != State::connecting) embedded_.put_off(lost.server, now);
  if (lost.state == State::synced && error.cause == Cause::timed_out) status_.stale_since = current_at_;
  choice_.failed(lost.server, now);
  survey_.forget_findings();
  failures_.insert_or_assign(lost.server, error);
  last_loss_ = lost.server + ": " + error.message;
  ++status_.counters.sessions_lost;
  actions_.emplace_back(Log{LogLevel::warning, last_loss_});
  actions_.emplace_back(Lost{lost.server, error.message});
  actions_.emplace_back(Rediscover{});
}

void Synchronizer::leave(Sessions::iterator session, const std::string& why) {
  last_loss_ = "left " + session->status.server + ": " + why;
  actions_.emplace_back(Log{LogLevel::warning, last_loss_});
  actions_.emplace_back(Lost{session->status.server, "left: " + why});
  actions_.emplace_back(Close{session->id});
  sessions_.erase(session);
}

// Decisions

std::vector<Action> Synchronizer::advance(TimePoint now) {
  deadline_.reset();
  drop_the_excessive(now);
  for (Session& session : sessions_) {
    watch_open_reply(session, now);
    const bool only_trickles =
        session.candidate.is_slow() && session.candidate.is_source() && !session.has_news;
    if (session.candidate.is_whole() && !only_trickles) judge(session, now);
    if (session.status.state == State::synced) break;
  }
  for (Session& session : sessions_) {
    if (is_shut(session.status)) probe_when_due(session, now);
  }
  if (is_synced()) leave_if_lagging(now);
  open_next(now);
  summarise(now);
  return std::exchange(actions_, {});
}

void Synchronizer::drop_the_excessive(TimePoint now) {
  for (auto session = sessions_.begin(); session != sessions_.end();) {
    const auto current = session++;
    if (current->candidate.excess().empty()) continue;
    actions_.emplace_back(Close{current->id});
    lose(current, {Cause::bad_reply, current->candidate.excess()}, now);
  }
}

/// A server that sends one byte inside every timeout never fails. It may also be a slow link with a large
/// snapshot, so the session stays open, and another is tried beside it. The same goes for one that has been
/// given longer than usual to set up.
void Synchronizer::watch_open_reply(Session& session, TimePoint now) {
  const bool was_slow = session.candidate.is_slow();
  const std::optional<TimePoint> since = session.open_reply.since();
  const Deadline limit = earliest(since ? Deadline{*since + policy_.probe_timeout} : std::nullopt,
                                  session.candidate.has_snapshot() ? std::nullopt : session.overdue_at);
  session.candidate.set_slow(limit && now >= *limit);
  if (!session.candidate.is_slow()) return wake_at(limit);
  if (was_slow) return;

  const std::string reason = limit == session.overdue_at
                                 ? "it has been slow to set up, and now gets " +
                                       in_seconds(setup_limits_.of(session.status.server)) + " for each step"
                                 : "a reply has been arriving for over " + in_seconds(policy_.probe_timeout);
  actions_.emplace_back(Log{LogLevel::warning, session.status.server + ": " + reason});
  if (is_shut(session.status)) return;
  const bool was_synced = session.status.state == State::synced;
  if (was_synced) status_.stale_since = since;
  enter(session.status, {was_synced ? State::loading : session.status.state, reason}, now);
}

void Synchronizer::judge(Session& session, TimePoint now) {
  std::vector<const Candidate*> witnesses;
  for (const Session& other : sessions_) {
    if (&other != &session) witnesses.push_back(&other.candidate);
  }
  Verdict verdict = gate_.judge(session.candidate, witnesses, now);

  if (!session.released_hold.empty() && session.released_hold != hold_of(session.candidate))
    session.released_hold.clear();
  const bool is_released = verdict.releasable && !session.released_hold.empty();
  if (is_released) verdict = gate_.release(session.candidate);
  const bool must_commit =
      verdict.state == State::synced && (session.has_news || session.status.state != State::synced);
  if (must_commit) items_before_commit_ = session.candidate.visible_items();
  session.waits_for_readers = must_commit && !commit(session, is_released, now);
  items_before_commit_.reset();
  if (session.waits_for_readers) {
    wake_at(pace_.not_before());
    if (!pace_.is_stuck()) return;
    verdict = {State::waiting, "a view of the graph is open, for the application or a save of the cache"};
  }

  session.wait_ends = verdict.ends_at;
  session.status.until.reset();
  enter(session.status, std::move(verdict), now);
  measure(session.status, session.candidate);
}

/// No timer ends a wait, only the answer to a probe. So a session that waits is probed on its clock's terms.
void Synchronizer::probe_when_due(Session& session, TimePoint now) {
  const Candidate& candidate = session.candidate;
  if (session.wait_ends) session.status.until = candidate.clock().expected(*session.wait_ends, now);
  if (session.is_being_probed) return;

  // A held server's word starts to count for another's when it has settled.
  const bool awaits_settling = session.status.state == State::held && !candidate.is_settled(now);
  TimePoint due = candidate.clock().probe_due(session.wait_ends);
  if (awaits_settling) due = std::min(due, candidate.clock().probe_due(candidate.settled_at()));
  if (now < due) return wake_at(due);
  session.is_being_probed = true;
  actions_.emplace_back(Probe{session.id});
}

bool Synchronizer::commit(Session& session, bool is_released, TimePoint now) {
  if (now < pace_.not_before()) return false;
  const bool is_new_source = !session.candidate.is_source();
  const std::optional<db::Difference> difference = session.candidate.commit(pace_.patience());
  difference ? pace_.succeeded() : pace_.failed(now);
  if (!difference) return false;

  gate_.committed(session.candidate, *difference, is_released, now);
  // A server that is delivering is not slow, even if the answer to a probe still is.
  session.open_reply.restart(now);
  watch_open_reply(session, now);
  session.has_news = false;
  session.released_hold.clear();
  current_at_ = now;
  const std::optional<Marker> marker = session.candidate.marker().marker();
  if (is_new_source || marker != status_.marker) {
    generation_since_ = now;
    survey_.forget_findings();
  }
  status_.marker = marker;
  status_.cached = false;
  status_.stale_since.reset();
  ++status_.counters.commits;
  status_.counters.committed += *difference;
  actions_.emplace_back(Committed{session.status.server, *difference});
  close_all_but(session, now);
  return true;
}

/// The others' stages are differences against a graph that is no more.
void Synchronizer::close_all_but(const Session& source, TimePoint now) {
  for (auto session = sessions_.begin(); session != sessions_.end();) {
    const auto other = session++;
    if (&*other == &source) continue;
    if (other->candidate.is_slow()) {
      choice_.failed(other->status.server, now);
      leave(other, "its reply was too slow");
    } else {
      actions_.emplace_back(Close{other->id});
      sessions_.erase(other);
    }
  }
}

/// A server that its publisher has stopped feeding looks just like one whose database is idle. Only the other
/// servers' generations tell them apart.
void Synchronizer::leave_if_lagging(TimePoint now) {
  if (!status_.marker || !status_.marker->generation || policy_.end_of_rib == EndOfRib::none) return;
  if (now < generation_since_ + idle_time) return wake_at(generation_since_ + idle_time);

  read_markers(idle_time, now);  // First, so that no server is passed over unasked for one that was lost.
  for (const auto& [server, finding] : survey_.findings()) {
    const std::optional<Marker>& theirs = finding.marker;
    const bool is_ahead = theirs && theirs->database == status_.marker->database &&
                          theirs->generation > status_.marker->generation && choice_.lists(server);
    if (!is_ahead) continue;
    if (now < finding.at + lag_grace) return wake_at(finding.at + lag_grace);
    choice_.failed(status_.server, now);
    choice_.prefer(server);
    leave(sessions_.begin(), "it has stayed behind " + server);
    return survey_.forget_findings();
  }
}

/// One at a time, and only while every open session has shown that it will not do. None is closed to make
/// room: a new subscription is costly for the server, and would restart the session's clocks.
void Synchronizer::open_next(TimePoint now) {
  const auto will_not_do = [](const Session& session) {
    return session.candidate.is_slow() || is_shut(session.status);
  };
  if (!std::ranges::all_of(sessions_, will_not_do)) return;
  if (std::ranges::any_of(sessions_, &Session::waits_for_readers)) return;  // Another server would not help.
  if (sessions_.size() >= session_limit()) return look_beyond_the_limit(now);

  const auto next = choice_.next([&](const std::string& server) {
    const TimePoint free_at = embedded_.may_be_subscribed_at(server);
    if (now < free_at) wake_at(free_at);
    return now < free_at || has_session(server);
  });
  if (!next) return;
  now < next->not_before ? wake_at(next->not_before) : subscribe(next->url, now);
}

/// Contrail's embedded server is never half filled. If it would delete nothing, its fellows have nothing to
/// add, and each subscription to them would leak.
std::size_t Synchronizer::session_limit() const {
  std::size_t count = 0;
  for (const Session& session : sessions_) {
    const Candidate& candidate = session.candidate;
    const bool is_enough = embedded_.contains(session.status.server) && candidate.has_snapshot() &&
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
  if (is_taken && (last.candidate.is_slow() || (last.status.marker && gate_.may_accept(*last.status.marker))))
    return;

  read_markers(marker_interval, now);
  const auto& findings = survey_.findings();
  const auto promising = std::ranges::find_if(findings, [this](const auto& entry) {
    const auto& [server, finding] = entry;
    return finding.marker && gate_.may_accept(*finding.marker) && choice_.lists(server);
  });
  if (promising == findings.end()) return;

  const std::string server = promising->first;
  if (now < choice_.not_before(server)) return wake_at(choice_.not_before(server));
  if (is_taken) {
    choice_.failed(last.status.server, now);  // Or two that each disappoint would take turns without a pause.
    leave(std::prev(sessions_.end()), server + " has a marker");
  }
  subscribe(server, now);
}

void Synchronizer::read_markers(Duration interval, TimePoint now) {
  for (const std::string& server : choice_.urls()) {
    Deadline due = has_session(server) ? std::nullopt : survey_.due(server, interval);
    if (due) due = std::max(*due, embedded_.may_be_asked_at(server));
    if (!due || now < *due) {
      wake_at(due);
      continue;
    }
    const SessionId id{++last_id_};
    survey_.begin(id, server);
    actions_.emplace_back(ReadMarker{id, server, last_looks_[server]});
  }
}

void Synchronizer::summarise(TimePoint now) {
  status_.sessions.clear();
  for (const Session& session : sessions_) status_.sessions.push_back(session.status);

  SessionStatus leading;
  if (!sessions_.empty()) {
    leading = *std::ranges::max_element(status_.sessions, {}, &SessionStatus::state);
  } else if (const auto next = choice_.next([](const std::string&) { return false; })) {
    leading.server = next->url;
  } else {
    leading.reason =
        "waiting for discovery" + (status_.discovery_problem.empty() ? "" : ": " + status_.discovery_problem);
  }
  if (leading.reason.empty()) leading.reason = last_loss_.empty() ? "starting" : last_loss_;

  const bool has_moved = leading.state != status_.state || leading.server != status_.server;
  if (!has_moved && leading.reason == status_.reason) return;
  if (has_moved) status_.since = now;
  if (status_.state == State::synced && leading.state != State::synced && !status_.stale_since)
    status_.stale_since = now;
  status_.state = leading.state;
  status_.server = std::move(leading.server);
  status_.reason = std::move(leading.reason);
  actions_.emplace_back(Announce{status_});
}

// Taking a graph once

bool Synchronizer::has_tried_all() const {
  const auto has_been_tried = [this](const std::string& server) {
    const auto session =
        std::ranges::find_if(sessions_, [&](const Session& each) { return each.status.server == server; });
    if (session == sessions_.end())
      return failures_.contains(server) || survey_.findings().contains(server) || embedded_.contains(server);
    return (is_shut(session->status) && session->candidate.is_whole()) || failures_.contains(server);
  };
  const std::vector<std::string> servers = choice_.urls();
  return !servers.empty() && std::ranges::all_of(servers, has_been_tried);
}

std::optional<SessionStatus> Synchronizer::force_largest() {
  Session* largest = nullptr;
  for (Session& session : sessions_) {
    if (!session.candidate.is_whole()) continue;
    if (largest == nullptr || session.status.items > largest->status.items) largest = &session;
  }
  if (largest == nullptr) return std::nullopt;
  largest->candidate.commit(pace_.patience());
  return largest->status;
}

}  // namespace ifmap_v1::sync
