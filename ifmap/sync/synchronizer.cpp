#include "ifmap/sync/synchronizer.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/format.h>

#include "base/invariant.hpp"

namespace ifmap_v1::sync {

Synchronizer::Synchronizer(db::Graph& graph, Policy policy, Random::result_type seed)
    : graph_{&graph},
      policy_{std::move(policy)},
      gate_{policy_},
      servers_{policy_, seed},
      standby_keeper_{policy_, gate_, servers_, seed},
      inquirer_{policy_, seed} {
  if (policy_.asks_the_truth) status_.on_truth(inquirer_.status());
}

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
  standby_keeper_.on_listing();
}

void Synchronizer::on_discovery_problem(const std::string& problem) {
  status_.on_discovery_problem(problem, agenda_);
}

void Synchronizer::on_subscribed(SessionId id, TimePoint now) {
  if (Session* session = find(id)) session->on_subscribed(now);
  standby_keeper_.on_news(now);
}

void Synchronizer::on_too_shallow(SessionId id) {
  if (Session* session = find(id)) session->candidate().set_too_shallow();
}

bool Synchronizer::on_entries(SessionId id, std::span<const Entry> entries) {
  Session* session = find(id);
  if (session == nullptr) return true;
  session->on_entries(entries);
  if (session->role() == Role::source)
    for_each_lockstep(sessions_, [&](Lockstep& lockstep) { lockstep.on_source_entries(entries); });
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
    standby_keeper_.on_news(now);
  } else if (session->candidate().is_reading()) {
    // The server has dropped the snapshot, and will not send another in this session.
    agenda_.add(Close{id});
    lose(*session, {Cause::bad_reply, "bad reply: changes came without a snapshot"}, now);
  }
}

void Synchronizer::on_open_reply(SessionId id, std::optional<TimePoint> since) {
  if (Session* session = find(id)) session->on_open_reply(since);
  if (since) standby_keeper_.on_news(*since);
}

void Synchronizer::on_answer(SessionId id, const ProbeAnswer& answer, TimePoint now) {
  Session* session = find(id);
  if (session == nullptr) return;
  session->on_answer(answer, now);
  servers_.embedded().note(session->server(), answer.is_embedded, now);
  if (session->role() == Role::source) standby_keeper_.on_news(now);
  if (!session->is_synced() || answer.has_unread) return;
  status_.on_source_current(now);
  for_each_lockstep(sessions_, [&](Lockstep& lockstep) { lockstep.on_source_current(answer.sent_at); });
}

void Synchronizer::on_marker_read(SessionId id, const MarkerReading& reading, TimePoint now) {
  if (const std::optional<std::string> server = survey_.on_answer(id, reading.marker, now))
    servers_.embedded().note(*server, reading.is_embedded, now);
}

void Synchronizer::on_existence(SessionId id, Result<SourceOfTruth::Answer> answer, TimePoint now) {
  inquirer_.on_existence(id, std::move(answer), sessions_, now, agenda_);
}

void Synchronizer::on_lacking(SessionId id, Result<std::vector<db::Item>> answer, TimePoint now) {
  inquirer_.on_lacking(id, std::move(answer), sessions_, now, agenda_);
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
  inquirer_.abandon_question();
  for_each_session(sessions_, [&](const Session& session) { lose(session, error, now); });
}

void Synchronizer::on_committed(const db::Difference& difference, TimePoint now) {
  invariant(committing_.has_value(), "only a commit that was asked for is reported");
  committing_->has_changed_the_graph = true;
  Session& source = *committing_->session;
  gate_.committed(source.candidate(), difference, committing_->is_released, now);

  const bool is_new_source = source.role() != Role::source;
  const std::optional<Marker> marker = source.candidate().marker().marker();
  const bool has_moved_on = is_new_source || marker != marker_;
  if (has_moved_on) {
    marker_ = marker;
    marker_since_ = now;
    survey_.forget_findings();
  }
  if (is_new_source) hand_over_to(source, now);
  // Contenders were opened because the source had to wait, had stood still, or is no longer listed.
  if ((has_moved_on || !source.is_synced()) && servers_.choice().lists(source.server()))
    dismiss_contenders(now, [&](const Session& session) { return &session != &source; });

  source.on_committed(std::exchange(committing_, std::nullopt)->verdict, now);
  status_.on_committed(difference, marker_, now);
  if (policy_.asks_the_truth) inquirer_.on_committed(source.candidate(), now, agenda_);
  if (!difference.empty()) {
    agenda_.add(
        Log{LogLevel::debug, fmt::format("{}: committed {} added, {} changed, {} deleted", source.server(),
                                         difference.added, difference.changed, difference.deleted)});
  }

  for (Session& other : sessions_ | std::views::drop(1)) {
    other.candidate().follow_commit({difference, is_new_source}, now);
    if (other.role() == Role::standby) other.candidate().keep_as(source.candidate());
  }
  standby_keeper_.on_news(now);
}

Result<const db::SyncStage*> Synchronizer::pending_stage(const std::string& server) const {
  const Session* session = session_with(sessions_, server);
  if (session == nullptr || !session->candidate().has_snapshot())
    return Error{Cause::refused, "there is no snapshot from " + server};
  if (session->role() == Role::standby)
    return Error{Cause::refused, server + " is the standby, and deletes nothing while it is"};
  return &session->candidate().stage();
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

void Synchronizer::lose(const Session& session, const Error& error, TimePoint now) {
  // Out of the list first: if memory is short, the rest may throw, and the stage is what takes it.
  Sessions lost;
  lost.splice(lost.end(), sessions_, std::ranges::find(sessions_, session.id(), &Session::id));
  servers_.on_lost(session, error, now);
  survey_.forget_findings();
  // A server may stay down for weeks, and the client has no need to say so or ask discovery at each try.
  if (session.role() == Role::standby && !standby_keeper_.on_gone(session, error.message, now)) return;
  status_.on_lost(session, error, agenda_);
  agenda_.add(Rediscover{});
}

void Synchronizer::leave(const Session& session, const std::string& why, TimePoint now) {
  if (session.role() == Role::standby) standby_keeper_.on_gone(session, why, now);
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
  judge_all(now);
  if (!committing_ && take_up_tails(now)) judge_all(now);
  if (committing_) {
    Candidate& candidate = committing_->session->candidate();
    return {Commit{committing_->session->server(), &candidate.stage_to_commit(), candidate.marker().marker(),
                   committing_->session->id()}};
  }

  for (Session& session : sessions_) {
    if (session.is_shut_out()) session.watch_wait(now, agenda_);
  }
  open_sessions(now);
  check_roles(now);
  if (policy_.keeps_a_standby) status_.on_standby(standby_keeper_.report(sessions_));
  if (policy_.asks_the_truth) {
    inquirer_.ask_when_due(sessions_, now, agenda_);
    status_.on_truth(inquirer_.status());
  }
  status_.summarise(sessions_, servers_, now, agenda_);
  return agenda_.take_actions();
}

void Synchronizer::judge_all(TimePoint now) {
  drop_those_over_a_limit(now);
  for (Session& session : sessions_) {
    watch_open_reply(session, now);
    session.candidate().digest().watch_grace(now, agenda_);
  }
  // The source first, because the others' roles depend on its verdict.
  judge_each(Role::source, now);
  if (!committing_) review_roles(now);
  judge_each(Role::contender, now);
}

bool Synchronizer::take_up_tails(TimePoint now) {
  bool has_taken_any = false;
  for (Session& session : sessions_) has_taken_any = session.take_up_tail(now) || has_taken_any;
  return has_taken_any;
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
  const bool was_slow = session.candidate().is_slow();
  session.watch_open_reply(now, agenda_);
  if (was_slow != session.candidate().is_slow()) standby_keeper_.on_news(now);
  if (was_synced && !session.is_synced()) status_.on_source_slow(session.reply_open_since());
}

void Synchronizer::judge_each(Role role, TimePoint now) {
  for (Session& session : sessions_) {
    if (!committing_ && session.role() == role && session.is_ready_for_a_verdict()) judge(session, now);
  }
}

void Synchronizer::judge(Session& session, TimePoint now) {
  std::vector<const Candidate*> witnesses;
  for (const Session& other : sessions_) {
    if (&other != &session && other.role() != Role::standby) witnesses.push_back(&other.candidate());
  }
  Candidate& candidate = session.candidate();
  candidate.audit().forget_old_answers(now);
  Judgement judgement = gate_.judge(candidate, witnesses, now);
  const bool is_beside_a_feed = session.role() != Role::source && has_a_feed(now);
  gate_.remember(judgement, candidate, is_beside_a_feed, now);
  Verdict& verdict = judgement.verdict;
  // Each change from the source restarts such a wait, so it may never end by itself.
  if (is_beside_a_feed && verdict.state == State::waiting) verdict.releasable = true;

  const bool is_released = session.check_release() && (verdict.releasable || candidate.stage().kept() > 0);
  if (is_released) {
    verdict = gate_.release(candidate);
    candidate.give_up_all_that_is_kept();
  } else if (judgement.findings.deletes_only_what_is_gone) {
    candidate.keep_all_but_what_is_gone();
  }
  if (verdict.state == State::synced && session.has_something_to_commit()) {
    if (policy_.asks_the_truth) inquirer_.before_commit(candidate, now);
    committing_ = {&session, std::move(verdict), is_released};
  } else {
    session.accept(std::move(verdict), now);
  }
}

}  // namespace ifmap_v1::sync
