#include "ifmap/sync/session/disputes.hpp"

#include <algorithm>

namespace ifmap_v1::sync {

using db::Absence;
using db::Objection;

void Disputes::sort_revisions(const Origin& origin, const History& history) {
  std::optional<History::Step> last_lasting_write;
  // A value may rightly come back, as when a port is disabled and enabled again. But a late server sends the
  // same, while it replays what the graph has been through. So a live change to an earlier state is news only
  // from a server that has been at the later one.
  const auto is_news = [&](const db::Revision& revision, const History::Record& past) {
    if (!origin.is_live) return false;
    if (origin.followed_since && past.was_lost_by_the_source && past.lost >= *origin.followed_since)
      return true;
    if (revision.was_disputed || !revision.is_addition) return !revision.was_disputed;
    // That it lacked the item shows nothing, unless it has had something that the graph got later.
    if (may_be_catching_up_) return false;
    if (!last_lasting_write) last_lasting_write = history.last_lasting_write();
    return past.written == 0 || past.written < *last_lasting_write;
  };

  // A refill only adds, so an edit or a delete shows that it is over.
  if (origin.is_live && lacking(Absence::live) > 0 && !shows_a_lag_) may_be_catching_up_ = false;
  stage_->sort_revisions([&](const db::Revision& revision) -> std::optional<Objection> {
    if (origin.is_live && !revision.is_addition && !revision.was_disputed && !shows_a_lag_)
      may_be_catching_up_ = false;
    for (const db::Trait trait : revision.traits) {
      if (const History::Record record = history.find(trait); !record.is_past || is_news(revision, record))
        continue;
      returned_.push_back(trait);
      return Objection::earlier_state;
    }
    if (revision.shrinks_a_bag && (!origin.believes_deletes || revision.was_disputed))
      return Objection::smaller_bag;
    return std::nullopt;
  });
  shows_a_lag_ = lacking(Absence::awaited) + lacking(Absence::exists) + earlier_states() > 0;
  may_be_catching_up_ = may_be_catching_up_ || shows_a_lag_;
}

void Disputes::settle(const Proof& proof, History& history, TimePoint now) {
  if (proof.of_earlier_states) stage_->stop_withholding(Objection::earlier_state);
  if (proof.of_smaller_bags) stage_->stop_withholding(Objection::smaller_bag);
  // A first graph replaces nothing, and is most of a million items.
  if (stage_->size() + stage_->difference().deleted > stage_->difference().added)
    history.record(*stage_, proof, now);
  for (const Absence absence : proof.of_deletes) stage_->reclassify(absence, Absence::fresh);
}

std::size_t Disputes::not_known_to_be_gone() const {
  return stage_->difference().deleted - known_to_be_gone();
}

bool Disputes::has_changes_for(const Proof& proof) const {
  return !stage_->pending().empty() || (proof.of_earlier_states && earlier_states() > 0) ||
         (proof.of_smaller_bags && smaller_bags() > 0) ||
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
