#include "ifmap/sync/synchronizer.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/format.h>

#include "base/invariant.hpp"
#include "ifmap/sync/gate/gate.hpp"

namespace ifmap_v1::sync {

Synchronizer::Synchronizer(db::Graph& graph, Policy policy, Random::result_type seed)
    : graph_{&graph},
      policy_{std::move(policy)},
      roster_{graph, policy_, baseline_, status_, actions_, seed},
      truth_{graph, policy_, baseline_, roster_, actions_, seed} {
  if (policy_.asks_the_truth) status_.on_truth(truth_.status());
}

void Synchronizer::resume(const Provenance& provenance, bool is_bare_root, TimePoint saved_at,
                          TimePoint now) {
  baseline_.resume(provenance, graph_->read().counts().items(), is_bare_root, saved_at, now);
  status_.on_cache_loaded(provenance.marker, saved_at);
}

// Events

void Synchronizer::on_listing(discovery::Listing listing, TimePoint now) {
  if (listing.servers.empty()) return on_discovery_problem("it lists no server");
  on_discovery_problem({});
  roster_.servers().on_listing(std::move(listing));
  roster_.on_news(now);
}

void Synchronizer::on_subscribed(SessionId id, bool is_depth_limited, TimePoint now) {
  if (Session* session = roster_.find(id)) session->on_subscribed(is_depth_limited, now);
  roster_.on_news(now);
}

bool Synchronizer::on_entries(SessionId id, std::span<const Entry> entries) {
  Session* session = roster_.find(id);
  if (session != nullptr) session->on_entries(entries);
  if (session != nullptr && session->is_source()) truth_.on_entries_of_the_source(entries);
  return session == nullptr || session->broken_limit().empty();
}

void Synchronizer::on_snapshot_bytes(SessionId id, std::uint64_t bytes, std::optional<std::uint64_t> total) {
  if (Session* session = roster_.find(id)) session->on_snapshot_bytes(bytes, total);
}

void Synchronizer::on_reply_end(SessionId id, bool had_snapshot, TimePoint now) {
  Session* session = roster_.find(id);
  if (session == nullptr) return;
  if (had_snapshot || session->has_snapshot()) {
    session->on_reply_end(roster_.has_working_source_beside(*session, now), now);
    roster_.servers().on_reply_end(*session, had_snapshot, now);
    roster_.on_news(now);
  } else if (session->is_reading()) {
    // The server has dropped the snapshot, and will not send another in this session.
    actions_.add(Close{id});
    roster_.lose(*session, {Cause::bad_reply, "bad reply: changes came without a snapshot"}, now);
  }
}

void Synchronizer::on_open_reply(SessionId id, std::optional<TimePoint> since) {
  if (Session* session = roster_.find(id)) session->pulse().on_open_reply(since);
  if (since) roster_.on_news(*since);
}

void Synchronizer::on_answer(SessionId id, const ProbeAnswer& answer, TimePoint now) {
  Session* session = roster_.find(id);
  if (session == nullptr) return;
  session->on_answer(answer, now);
  roster_.servers().note_kind(session->server(), answer.is_embedded, now);
  if (session->is_source()) roster_.on_news(now);
  if (!session->is_source() || !session->is_synced() || answer.has_unread) return;
  status_.on_source_current(now);
  for (Session& other : roster_.sessions() | std::views::drop(1))
    other.on_source_current(answer.sent_at, now);
}

void Synchronizer::on_relay_report(SessionId id, const protocol::RelayReport& report, TimePoint now) {
  if (Session* session = roster_.find(id)) session->on_relay_report(report, now);
}

void Synchronizer::on_failure(SessionId id, const Error& error, TimePoint now) {
  if (const Session* session = roster_.find(id)) return roster_.lose(*session, error, now);
  roster_.servers().on_look_ended(id, std::nullopt, now);
}

void Synchronizer::on_setup_timeout(SessionId id, Error error, TimePoint now) {
  const Session* session = roster_.find(id);
  if (session == nullptr) return;
  roster_.servers()[session->server()].setup_limit.lengthen();
  error.message += "; if it is only slow, raise --setup-timeout";
  roster_.lose(*session, error, now);
}

void Synchronizer::on_all_failed(const Error& error, TimePoint now) {
  actions_.take();
  // If memory ran out just after a commit, the graph must still not go back from where that took it.
  if (committing_ && committing_->difference) baseline_.on_committed_without_details(*committing_->session);
  committing_.reset();
  roster_.servers().forget_open_looks();
  truth_.abandon_questions();
  while (!roster_.sessions().empty()) roster_.lose(roster_.sessions().front(), error, now);
}

void Synchronizer::on_committed(const db::Difference& difference, TimePoint now) {
  invariant(committing_.has_value(), "only a commit that was asked for is reported");
  committing_->difference = difference;
  Session& source = *committing_->session;
  const Ruling ruling = committing_->ruling;
  const bool is_new_source = !source.is_source();
  const bool has_moved_on = is_new_source || source.marker() != baseline_.marker();
  const bool was_working = source.is_synced() && source.doubts() == 0;
  const bool has_disputes = source.doubts_after(ruling) > 0;
  baseline_.on_committed(source, ruling, {difference, committing_->proven_deletes, source.take_position()},
                         now);
  const History::Step step = std::exchange(committing_, std::nullopt)->step;

  if (has_moved_on) roster_.servers().forget_findings();
  if (is_new_source) roster_.hand_over_to(source, step, has_disputes, now);
  // Contenders were opened because the source had to wait, had stood still, or is no longer listed.
  if (!has_disputes && (has_moved_on || !was_working) && roster_.servers().choice().lists(source.server()))
    roster_.dismiss_contenders(now, [](const Session& /*any*/) { return true; });

  truth_.on_graph_changed();
  source.on_committed(ruling, now);
  status_.on_committed(source, ruling, difference, now);
  for (Session& other : roster_.sessions() | std::views::drop(1))
    other.follow_commit(difference, is_new_source, now);
  roster_.on_news(now);
}

// An operator's requests

Result<const db::SyncStage*> Synchronizer::pending_stage(const std::string& server) const {
  const Session* session = roster_.with(server);
  if (session == nullptr || !session->has_snapshot())
    return Error{Cause::refused, "there is no snapshot from " + server};
  if (session->is_standby())
    return Error{Cause::refused, server + " is the standby, and deletes nothing while it is"};
  return &session->stage();
}

Result<> Synchronizer::release(const std::string& server, std::size_t deletes, const std::string& hold) {
  Session* session = roster_.with(server);
  if (session != nullptr && !session->last_report().releasable &&
      session->disputes().lacking(db::Absence::exists) > 0)
    return Error{Cause::refused, "the source of truth still has what " + server + " lacks"};
  if (session == nullptr || !session->last_report().releasable)
    return Error{Cause::refused, "nothing from " + server + " awaits a release"};
  Result<> granted = session->grant_release(deletes, hold);
  if (granted) actions_.warn(fmt::format("{}: released, with {} deletes", server, deletes));
  return granted;
}

// Decisions

std::vector<Action> Synchronizer::advance(TimePoint now) {
  invariant(!committing_, "a commit is reported before the next step");
  actions_.forget_deadline();
  judge_all(now);
  if (!committing_ && take_up_tails(now)) judge_all(now);
  if (committing_) {
    Session& session = *committing_->session;
    session.prepare_commit(committing_->ruling, baseline_.history(), now);
    return {Commit{session.server(), &session.stage_to_commit(), session.marker(), session.id(),
                   baseline_.is_confirmed() || is_open(committing_->ruling.verdict)}};
  }

  for (Session& session : roster_.sessions()) session.probe_while_waiting(now, actions_);
  roster_.open_sessions(now);
  if (policy_.keeps_a_standby) status_.on_standby(roster_.standby_status());
  if (policy_.asks_the_truth) {
    truth_.ask_when_due(now);
    status_.on_truth(truth_.status());
  }
  status_.summarise(roster_.sessions(), roster_.servers().choice(), now);
  return actions_.take();
}

void Synchronizer::judge_all(TimePoint now) {
  Sessions& sessions = roster_.sessions();
  for (auto next = sessions.begin(); next != sessions.end();) watch(*next++, now);
  // The source first, because the others' roles depend on its verdict.
  if (Session* source = roster_.source()) judge(*source, now);
  if (committing_) return;
  roster_.review_roles(now);
  for (Session& session : sessions) {
    if (!committing_ && session.as<Contender>() != nullptr) judge(session, now);
  }
}

bool Synchronizer::take_up_tails(TimePoint now) {
  bool has_taken_any = false;
  for (Session& session : roster_.sessions())
    has_taken_any =
        session.take_up_tail(roster_.has_working_source_beside(session, now), now) || has_taken_any;
  return has_taken_any;
}

void Synchronizer::watch(Session& session, TimePoint now) {
  if (!session.broken_limit().empty()) {
    actions_.add(Close{session.id()});
    return roster_.lose(session, {Cause::bad_reply, session.broken_limit()}, now);
  }
  const bool was_synced = session.is_synced();
  const bool was_slow = session.is_slow();
  session.watch(now, actions_);
  if (session.is_whole()) session.on_staleness(truth_.sweep().staleness_of(session.stage()));
  if (was_slow != session.is_slow()) roster_.on_news(now);
  if (was_synced && !session.is_synced()) status_.on_source_slow(session.pulse().reply_open_since());
  baseline_.history().pin(session.disputes().take_returned_traits());
}

void Synchronizer::judge(Session& session, TimePoint now) {
  if (!session.is_ready_for_a_ruling()) return;
  std::vector<const Session*> rivals;
  for (const Session& other : roster_.sessions()) {
    if (&other != &session && !other.is_standby()) rivals.push_back(&other);
  }
  Ruling ruling = sync::judge(session, rivals, now);
  // Beside a working source, a mass delete is that one server's trouble alone.
  if (ruling.is_mass_delete && !roster_.has_working_source_beside(session, now))
    baseline_.begin_hold(ruling.lets_changes_flow && session.marker(), now);
  if (session.take_release() && session.last_report().releasable) ruling = sync::release(session, ruling);

  if (!is_to_be_committed(session, ruling, now)) {
    // Only the source is synced. A contender that would be stays out for its disputes.
    if (is_open(ruling.verdict) && !session.is_source())
      ruling = {Blocked{Doubt::better_server}, true, ruling.proof, ruling.is_mass_delete, true};
    return session.accept(ruling, now);
  }
  committing_ = {&session, ruling, session.disputes().known_to_be_gone(), baseline_.history().next_step()};
}

bool Synchronizer::is_to_be_committed(const Session& session, const Ruling& ruling, TimePoint now) const {
  if (!ruling.lets_changes_flow || ruling.proof.is_a_release) return ruling.proof.is_a_release;
  const bool has_changes = session.disputes().has_changes_for(ruling.proof);
  if (session.is_source())
    return has_changes || (is_open(ruling.verdict) && (session.has_news() || !session.is_synced()));
  const Session& first = roster_.sessions().front();
  const bool replaces_a_source = first.is_source() && first.doubts() && !first.is_slow();
  return (has_changes || is_open(ruling.verdict) || replaces_a_source) &&
         roster_.may_take_over(session, session.doubts_after(ruling), now);
}

}  // namespace ifmap_v1::sync
