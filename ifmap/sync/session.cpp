#include "ifmap/sync/session.hpp"

#include <algorithm>
#include <utility>

#include "ifmap/sync/generation_lead.hpp"

namespace ifmap_v1::sync {
namespace {

/// A publisher may withdraw its marker around every batch. That must not cost a subscription each time.
constexpr std::chrono::seconds withdrawal_grace{5};
/// Nor must an answer from the source of truth that is only a moment away.
constexpr std::chrono::seconds first_answer_grace{5};

}  // namespace

Session::Session(const Subscribe& subscribe, Candidate candidate, const Policy& policy, TimePoint now)
    : id_{subscribe.id},
      policy_{&policy},
      candidate_{std::move(candidate)},
      in_state_since_{now},
      opened_at_{now},
      setup_limit_{subscribe.setup_limit} {
  if (setup_limit_ > policy.setup_timeout) overdue_at_ = now + policy.setup_timeout;
}

bool Session::is_working(TimePoint now) const {
  return is_synced() || (marker_due_at_ && now < *marker_due_at_ && !candidate_.is_slow());
}

Deadline Session::may_be_cleared_until() const {
  if (candidate_.digest().is_within_grace() && !candidate_.lacks_much())
    return candidate_.digest().grace_ends();
  return candidate_.may_soon_be_cleared() ? Deadline{in_state_since_ + first_answer_grace} : std::nullopt;
}

bool Session::is_ahead_of(const std::optional<Marker>& marker) const {
  return is_ahead(candidate_.has_snapshot() ? candidate_.marker().marker() : expected_marker_, marker);
}

std::optional<TimePoint> Session::owes_a_reply_since() const {
  return earliest(open_reply_.since(), is_being_probed_ ? Deadline{probed_at_} : std::nullopt);
}

void Session::on_subscribed(TimePoint now) { enter({State::loading, "reading the snapshot"}, now); }

void Session::on_entries(std::span<const Entry> entries) {
  candidate_.on_entries(entries);
  if (!candidate_.has_snapshot()) snapshot_.items += entries.size();
}

void Session::on_snapshot_bytes(std::uint64_t bytes, std::optional<std::uint64_t> total) {
  overdue_at_.reset();
  snapshot_.bytes = bytes;
  snapshot_.total_bytes = total;
}

void Session::on_reply_end(TimePoint now) {
  candidate_.on_reply_end(now);
  overdue_at_.reset();
  last_poll_reply_ = now;
  has_news_ = true;
  open_reply_.on_poll_answered();
}

bool Session::take_up_tail(TimePoint now) {
  if (!candidate_.take_up_tail(now)) return false;
  has_news_ = true;
  return true;
}

void Session::on_answer(const ProbeAnswer& answer, TimePoint now) {
  is_being_probed_ = awaits_an_answer_ = false;
  candidate_.on_answer(answer, now);
  // It stays slow until it answers in time, or each late answer would close the session that is beside it.
  const bool is_still_slow = candidate_.is_slow() && now - answer.sent_at >= policy_->probe_timeout;
  open_reply_.on_probe(answer.has_unread || is_still_slow, is_still_slow ? answer.sent_at : now);
}

/// A server that sends one byte inside every timeout never fails. It may also be a slow link with a large
/// snapshot, so the session stays open, and another is tried beside it. The same goes for one that has been
/// given longer than usual to set up.
void Session::watch_open_reply(TimePoint now, Agenda& agenda) {
  const bool was_slow = candidate_.is_slow();
  const std::optional<TimePoint> since = open_reply_.since();
  const Deadline limit =
      earliest(since ? Deadline{*since + policy_->probe_timeout} : std::nullopt, overdue_at_);
  candidate_.set_slow(limit && now >= *limit);
  if (!candidate_.is_slow()) return agenda.wake_at(limit);
  if (was_slow) return;

  const std::string reason =
      limit == overdue_at_
          ? "it has been slow to set up, and now gets " + in_seconds(setup_limit_) + " for each step"
          : "a reply has been arriving for over " + in_seconds(policy_->probe_timeout);
  agenda.warn(server() + ": " + reason);
  if (!is_shut_out()) enter({is_synced() ? State::loading : verdict_.state, reason}, now);
}

/// No timer ends a wait, only the answer to a probe. So a session that waits is probed on its clock's terms.
void Session::watch_wait(TimePoint now, Agenda& agenda) {
  if (is_working(now)) agenda.wake_at(marker_due_at_);
  if (is_being_probed_) return;
  TimePoint due = candidate_.clock().probe_due(verdict_.ends_at);
  // A held server's word starts to count for another's when it has settled.
  if (verdict_.state == State::held && !candidate_.is_settled(now))
    due = std::min(due, candidate_.clock().probe_due(candidate_.settled_at()));
  if (now < due) return agenda.wake_at(due);
  probe(now, agenda);
}

void Session::probe(TimePoint now, Agenda& agenda) {
  if (std::exchange(is_being_probed_, true)) return;
  probed_at_ = now;
  agenda.add(Probe{id_});
}

void Session::stand_by(TimePoint now) {
  candidate_.take_role(Role::standby, now);
  has_stood_by_ = true;
  release_ = {};
  marker_due_at_.reset();
  if (candidate_.has_snapshot()) enter({State::loading, "reading a reply"}, now);
}

void Session::contend(TimePoint now) {
  candidate_.take_role(Role::contender, now);
  in_state_since_ = now;
  if (candidate_.has_snapshot() && !candidate_.is_slow()) verdict_.reason = "reading a reply";
}

void Session::await_an_answer(TimePoint now, Agenda& agenda) {
  if (!candidate_.has_snapshot()) return;
  awaits_an_answer_ = true;
  if (!candidate_.is_slow()) verdict_.reason = "asking whether it is alive";
  probe(now, agenda);
}

bool Session::is_ready_for_a_verdict() const {
  const bool only_trickles = role() == Role::source && candidate_.is_slow() && !has_news_;
  return candidate_.is_whole() && !only_trickles && !awaits_an_answer_ &&
         !candidate_.digest().is_between_markers();
}

void Session::accept(Verdict verdict, TimePoint now) {
  if (is_synced()) marker_due_at_ = now + withdrawal_grace;
  const bool is_withdrawn = candidate_.marker().standing() == protocol::MarkerWatch::Standing::withdrawn;
  if (verdict.state != State::waiting || !is_withdrawn || candidate_.lacks_much()) marker_due_at_.reset();

  const db::SyncStage& stage = candidate_.stage();
  const std::size_t kept = stage.kept();
  if (kept > 0) verdict.releasable = true;
  enter(std::move(verdict), now);
  figures_ = {candidate_.marker().marker(), is_synced() && kept == 0 ? "" : hold_id_of(candidate_),
              stage.size() - kept, stage.pending(), stage.missing_by_type()};
  figures_.pending.deleted += kept;
}

void Session::on_committed(Verdict verdict, TimePoint now) {
  has_news_ = false;
  release_ = {};
  // A server that is delivering is not slow, even if the answer to a probe still is.
  open_reply_.restart(now);
  candidate_.set_slow(false);
  candidate_.on_committed();
  accept(std::move(verdict), now);
}

Result<> Session::release(const Release::Deletes& agreed) {
  return release_.grant(server(), agreed, {figures_.pending.deleted, figures_.hold_id});
}

bool Session::check_release() {
  release_.lapse_unless_it_fits(candidate_);
  return release_.is_granted();
}

SessionStatus Session::report(TimePoint now) const {
  return {.server = server(),
          .state = verdict_.state,
          .reason = verdict_.reason,
          .since = in_state_since_,
          .until =
              verdict_.ends_at ? Deadline{candidate_.clock().expected(*verdict_.ends_at, now)} : std::nullopt,
          .releasable = verdict_.releasable,
          .hold = figures_.hold_id,
          .marker = figures_.marker,
          .snapshot = snapshot_,
          .items = figures_.items,
          .pending = figures_.pending,
          .deletes_by_type = figures_.deletes_by_type,
          .last_poll_reply = last_poll_reply_};
}

void Session::enter(Verdict verdict, TimePoint now) {
  if (verdict.state != verdict_.state) in_state_since_ = now;
  verdict_ = std::move(verdict);
}

}  // namespace ifmap_v1::sync
