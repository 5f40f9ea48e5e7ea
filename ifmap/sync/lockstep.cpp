#include "ifmap/sync/lockstep.hpp"

#include <algorithm>
#include <utility>

namespace ifmap_v1::sync {
namespace {

std::size_t differing_items(const db::SyncStage& stage) {
  const db::Difference pending = stage.pending();
  return pending.added + pending.changed + pending.deleted;
}

}  // namespace

TimePoint Lockstep::Race::began() const {
  const auto first = [](const Queue& queue) { return queue.empty() ? TimePoint::max() : queue.front().at; };
  return std::min(first(source), first(own));
}

template <class Test>
void Lockstep::forget_if(Test is_forgotten) {
  std::erase_if(races_, [&](const auto& entry) {
    const auto& [item, race] = entry;
    if (!is_forgotten(item, race)) return false;
    memory_ -= memory_of_a_write(item) * (race.source.size() + race.own.size());
    return true;
  });
}

void Lockstep::on_source_committed(TimePoint now) {
  match(std::exchange(from_source_, {}), Side::source, now);
}

void Lockstep::on_new_source(TimePoint now) {
  from_source_ = {};
  unexplained_since_ = now;
  has_been_complete_ = false;
}

void Lockstep::on_own_reply_end(TimePoint now) { match(std::exchange(own_, {}), Side::own, now); }

void Lockstep::on_purge() {
  has_been_complete_ = false;
  for (auto& [item, race] : races_) memory_ -= memory_of_a_write(item) * std::exchange(race.own, {}).size();
  forget_if([](const db::Item& /*item*/, const Race& race) { return race.source.empty(); });
}

Lockstep Lockstep::reversed() && {
  std::swap(from_source_, own_);
  for (auto& [item, race] : races_) std::swap(race.source, race.own);
  source_current_at_ = caught_up_to_ = {};
  return std::move(*this);
}

void Lockstep::match(Writes writes, Side sender, TimePoint now) {
  for (Write& write : writes.list()) {
    const std::size_t memory = memory_of_a_write(write.item);
    const auto race = races_.try_emplace(std::move(write.item)).first;
    Queue& of_sender = sender == Side::own ? race->second.own : race->second.source;
    Queue& of_other = sender == Side::own ? race->second.source : race->second.own;
    memory_ -= memory * (of_sender.size() + of_other.size());

    const auto same = std::ranges::find(of_other, write.effect, &Unmatched::effect);
    if (same != of_other.end()) {
      // Both have been here. Whatever only one of them sent before, the other has skipped.
      caught_up_to_ = std::max(caught_up_to_, sender == Side::source ? now : same->at);
      of_other.erase(of_other.begin(), same + 1);
      of_sender.clear();
    } else if (sender == Side::source || has_been_complete_) {
      of_sender.push_back({write.effect, now});
    }

    memory_ += memory * (of_sender.size() + of_other.size());
    if (of_sender.empty() && of_other.empty()) races_.erase(race);
  }
  if (!writes.has_overflowed() && memory_ <= memory_for_writes) return;

  // That leaves every difference unexplained, which is the safe side.
  races_.clear();
  memory_ = 0;
  has_been_complete_ = false;
  unexplained_since_ = now;
}

void Lockstep::observe(const db::SyncStage& stage) {
  if (stage.pending().deleted == 0) has_been_complete_ = true;
}

void Lockstep::tidy(const db::SyncStage& stage, Duration quiet_period, TimePoint now) {
  // Such as a value that was published again, unchanged, to one server only.
  forget_if([&](const db::Item& item, const Race& race) {
    return is_over(race, quiet_period, now) && !stage.would_change(item);
  });
  // Under steady additions a server that is a moment late always lacks something.
  if (!has_been_complete_) has_been_complete_ = compare(stage).trailing_missing == stage.pending().deleted;
}

/// For an item that is equal on both sides. That alone is not enough: if the source has added and deleted it,
/// and this server's feed has stalled, the addition is still to come, and must not pass for news.
bool Lockstep::is_over(const Race& race, Duration quiet_period, TimePoint now) const {
  if (now < race.began() + lasting_difference) return false;
  if (race.source.empty() || race.source.back().at < caught_up_to_) return true;
  return has_been_complete_ && now >= race.source.back().at + quiet_period;
}

Lockstep::Comparison Lockstep::compare(const db::SyncStage& stage) const {
  Comparison found;
  if (stage.pending().empty()) return found;
  const auto is_ignored = [this](const Unmatched& write) {
    return write.at + usual_lead <= source_current_at_;
  };
  for (const auto& [item, race] : races_) {
    if (!stage.would_change(item)) continue;
    const bool is_missing = stage.is_missing(item);
    if (!race.source.empty()) {
      ++found.trailing;
      if (is_missing) ++found.trailing_missing;
      continue;
    }
    ++found.leading;
    if (is_missing && !is_ignored(race.own.back())) ++found.believed_deletes;
    found.oldest_write = earliest(found.oldest_write, race.own.front().at);
    if (const auto write = std::ranges::find_if_not(race.own, is_ignored); write != race.own.end())
      found.oldest_not_ignored = earliest(found.oldest_not_ignored, write->at);
  }
  found.unexplained = differing_items(stage) - found.leading - found.trailing;
  return found;
}

Lockstep::Lasting Lockstep::lasting(const db::SyncStage& stage, TimePoint now) const {
  std::size_t items = differing_items(stage);
  if (items == 0) return {.items = 0};
  if (now < unexplained_since_ + lasting_difference)
    return {.changes_at = unexplained_since_ + lasting_difference};

  Deadline changes_at;
  for (const auto& [item, race] : races_) {
    const TimePoint lasts_at = race.began() + lasting_difference;
    if (now >= lasts_at || !stage.would_change(item)) continue;
    --items;
    changes_at = earliest(changes_at, lasts_at);
  }
  return {items, changes_at};
}

}  // namespace ifmap_v1::sync
