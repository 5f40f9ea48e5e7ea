#include "ifmap/sync/evidence/history.hpp"

#include <algorithm>

namespace ifmap_v1::sync {
namespace {

constexpr std::size_t most_events = 100'000;

}  // namespace

History::History(std::span<const db::Trait> past, TimePoint saved_at) : forgotten_until_{saved_at} {
  for (const db::Trait trait : past) note(trait, TimePoint::min()).is_past = true;
}

void History::record(const db::SyncStage& stage, const Proof& proof, bool moves_on, TimePoint now) {
  ++step_;
  // A large commit keeps room for what it takes away, which matters most.
  constexpr std::size_t most = most_events / 3;
  const db::Turnover turnover = stage.turnover(most);
  if (turnover.written.size() >= most) forgotten_until_ = now;
  for (const db::Trait trait : turnover.passed) note(trait, now) = {step_, true, true, false, now};
  for (const db::Trait trait : turnover.written) {
    note(trait, now) = {.step = step_, .at = now};
    pinned_.erase(trait);
  }
  const auto lose = [&](std::span<const db::Trait> traits, bool is_by_the_source, bool is_unproven_delete) {
    for (const db::Trait trait : traits)
      note(trait, now) = {step_, is_by_the_source, true, is_unproven_delete, now};
  };
  if (moves_on) lose(turnover.replaced, true, false);
  // An item that was only given up may be valid, so a server that has it must not be taken for a late one.
  for (const db::Absence absence : proof.of_deletes) {
    if (absence == db::Absence::live || absence >= db::Absence::gone)
      lose(stage.traits_of_missing(absence, most), absence != db::Absence::gone,
           absence == db::Absence::live && !proof.is_conclusive);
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

void History::forget_unproven_deletes_since(TimePoint time) {
  boost::unordered::erase_if(records_, [&](const auto& entry) {
    const bool is_forgotten = entry.second.was_deleted_unproven && entry.second.at >= time;
    if (is_forgotten) pinned_.erase(entry.first);
    return is_forgotten;
  });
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

}  // namespace ifmap_v1::sync
