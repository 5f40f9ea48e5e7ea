#include "ifmap/sync/evidence/history.hpp"

#include <algorithm>
#include <ranges>

namespace ifmap_v1::sync {
namespace {

constexpr std::size_t most_events = 100'000;

}  // namespace

History::History(std::span<const db::Trait> past, TimePoint saved_at) : forgotten_until_{saved_at} {
  for (const db::Trait trait : past) note(trait, saved_at).is_past = true;
}

void History::record(const db::SyncStage& stage, const Proof& proof, bool moves_on, TimePoint now) {
  ++step_;
  // A large commit keeps room for what it takes away, which matters most.
  constexpr std::size_t most = most_events / 3;
  const db::Turnover turnover = stage.turnover(most);
  if (turnover.written.size() >= most) forgotten_until_ = now;
  const auto lose = [&](std::span<const db::Trait> traits, bool is_by_the_source) {
    for (const db::Trait trait : traits) note(trait, now) = {step_, is_by_the_source, true, now};
  };
  lose(turnover.passed, true);
  for (const db::Trait trait : turnover.written) {
    note(trait, now) = {.step = step_, .at = now};
    pinned_.erase(trait);
  }
  if (moves_on) lose(turnover.replaced, true);
  for (const db::Absence absence : proof.of_deletes) {
    const std::vector<db::Trait> traits = stage.traits_of_missing(absence, most);
    if (absence == db::Absence::live || absence >= db::Absence::gone) {
      lose(traits, absence != db::Absence::gone);
    } else {
      for (const db::Trait trait : traits)
        note(trait, now) = {.step = step_, .at = now, .was_given_up = true};
    }
  }
}

History::Record& History::note(db::Trait trait, TimePoint now) {
  if (events_.size() >= most_events) {
    if (const Record* oldest = record_of(events_.front())) {
      forgotten_until_ = std::max(forgotten_until_, oldest->at);
      records_.erase(events_.front().trait);
    }
    events_.pop_front();
  }
  events_.push_back({trait, step_});
  return records_.try_emplace(trait, Record{.at = now}).first->second;
}

const History::Record* History::record_of(const Event& event) const {
  const auto found = records_.find(event.trait);
  return found != records_.end() && found->second.step == event.step ? &found->second : nullptr;
}

History::Record History::find(db::Trait trait) const {
  const auto found = records_.find(trait);
  return found == records_.end() ? Record{.is_past = pinned_.contains(trait), .at = TimePoint::min()}
                                 : found->second;
}

bool History::was_written_since(db::Trait trait, TimePoint time) const {
  return std::max(find(trait).at, forgotten_until_) >= time;
}

std::vector<db::Trait> History::past() const {
  std::vector<db::Trait> traits;
  for (const Event& event : events_) {
    const Record* record = record_of(event);
    if (record != nullptr && record->is_past && !pinned_.contains(event.trait)) traits.push_back(event.trait);
  }
  traits.insert(traits.end(), pinned_.begin(), pinned_.end());
  return traits;
}

History::Turn History::last_turn() const {
  Turn turn;
  for (const Event& event : events_ | std::views::reverse) {
    if (step_ == 0 || event.step != step_) break;
    (find(event.trait).is_past ? turn.lost : turn.written).push_back(event.trait);
  }
  return turn;
}

}  // namespace ifmap_v1::sync
