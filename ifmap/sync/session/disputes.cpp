#include "ifmap/sync/session/disputes.hpp"

#include <algorithm>

namespace ifmap_v1::sync {

using db::Absence;
using db::Objection;

namespace {

// A value or a link may rightly come back, as when a port is disabled and enabled again. But a late server
// sends the same while it replays what the graph has been through, and then soon moves on. So a live return
// is believed at once only from the session that has made that history. From any other it must have stood for
// a moment, and a server that has lagged gets longer to work off its backlog.
constexpr std::chrono::seconds replay_time{5};
constexpr std::chrono::seconds backlog_time{120};

}  // namespace

std::optional<Objection> Disputes::objection_to(const db::Revision& revision, const Origin& origin,
                                                const History& history) {
  // What a lagging server gains may be part of a refill, and so as old as a snapshot.
  const bool is_live = origin.is_live && !revision.was_disputed && !(lags_ && revision.is_addition);
  bool returns = false;
  for (const db::Trait trait : revision.traits) {
    const History::Record record = history.find(trait);
    is_refilling_ = is_refilling_ || (origin.is_live && record.was_given_up);
    const bool is_its_own_history =
        origin.followed_since && record.was_lost_by_the_source && record.step >= *origin.followed_since;
    returns = returns || record.is_past;
    if (!record.is_past || (origin.is_live && is_its_own_history)) continue;
    returned_.push_back(trait);
    return is_live ? Objection::replay : Objection::earlier_state;
  }
  if (revision.shrinks_a_bag && (!origin.believes_deletes || revision.was_disputed))
    return Objection::smaller_bag;
  if (origin.can_be_verified && (!is_live || returns) && !revision.is_bag) return Objection::unverified;
  return std::nullopt;
}

void Disputes::sort_revisions(const Origin& origin, const History& history, TimePoint now) {
  bool has_replayed = false;
  bool has_edited = lacking(Absence::live) > 0;
  stage_->sort_revisions([&](const db::Revision& revision) {
    const std::optional<Objection> objection = objection_to(revision, origin, history);
    has_edited = has_edited || !revision.is_addition;
    has_replayed = has_replayed || objection == Objection::replay;
    return objection;
  });
  if (origin.is_live && has_edited) is_refilling_ = false;  // A refill only adds.
  const bool lagged = std::exchange(lags_, is_refilling_ || open_after({}) > 0);
  if (!has_replayed && !lagged && !lags_) return;
  replay_ends_at_ = std::max(replay_ends_at_, now + (lagged || lags_ ? backlog_time : replay_time));
  has_replay_ended_ = false;
}

bool Disputes::on_currency(const db::Item& item, Currency currency, const History& history,
                           TimePoint heard_until) {
  const auto was_lately_lost = [&](db::Trait trait) {
    const History::Record record = history.find(trait);
    return record.is_past && record.at >= heard_until;
  };
  bool is_cleared = false;
  stage_->reconsider(item, [&](const db::Revision& revision, Objection before) -> std::optional<Objection> {
    if (currency == Currency::outdated) {
      // So that the value is still known to be the past in a later session, when no answer may come.
      if (before == Objection::unverified) returned_.push_back(revision.traits.front());
      return Objection::earlier_state;
    }
    is_cleared = currency == Currency::current && std::ranges::none_of(revision.traits, was_lately_lost);
    const bool is_verified = before == Objection::unverified && currency != Currency::unknown;
    return is_cleared || is_verified ? std::nullopt : std::optional{before};
  });
  return is_cleared;
}

Deadline Disputes::probe_due() const {
  return replays() == 0 || lags_ || has_replay_ended_ ? std::nullopt : Deadline{replay_ends_at_};
}

void Disputes::on_answer(const ProbeAnswer& answer) {
  if (!probe_due() || answer.sent_at < probe_due()) return;
  has_replay_ended_ = !answer.has_unread;
  replay_ends_at_ = answer.sent_at + replay_time;
}

void Disputes::settle(const Proof& proof, bool may_be_ahead, History& history, TimePoint now) {
  if (proof.of_earlier_states) stage_->stop_withholding(Objection::earlier_state);
  if (believes_replays(proof)) stage_->stop_withholding(Objection::replay);
  if (proof.of_unverified) stage_->stop_withholding(Objection::unverified);
  if (proof.of_smaller_bags) stage_->stop_withholding(Objection::smaller_bag);
  // An operator may take the graph back on purpose, and so may the snapshot of a server that is in the past.
  const bool moves_on = !proof.is_a_release && (may_be_ahead || earlier_states() == 0);
  // A first graph replaces nothing, and is most of a million items.
  if (stage_->size() + stage_->difference().deleted > stage_->difference().added)
    history.record(*stage_, proof, moves_on, now);
  for (const Absence absence : proof.of_deletes) stage_->reclassify(absence, Absence::fresh);
}

std::size_t Disputes::not_known_to_be_gone() const {
  return stage_->difference().deleted - known_to_be_gone();
}

bool Disputes::has_changes_for(const Proof& proof) const {
  return !stage_->pending().empty() || (proof.of_earlier_states && earlier_states() > 0) ||
         (proof.of_smaller_bags && smaller_bags() > 0) || (believes_replays(proof) && replays() > 0) ||
         (proof.of_unverified && unverified() > 0) ||
         std::ranges::any_of(proof.of_deletes, [this](Absence absence) { return lacking(absence) > 0; });
}

std::size_t Disputes::open_after(const Proof& proof) const {
  std::size_t open =
      (proof.of_earlier_states ? 0 : earlier_states()) + (proof.of_smaller_bags ? 0 : smaller_bags());
  for (const Absence absence : {Absence::awaited, Absence::recent, Absence::exists, Absence::unknown}) {
    if (std::ranges::count(proof.of_deletes, absence) == 0) open += lacking(absence);
  }
  return open;
}

}  // namespace ifmap_v1::sync
