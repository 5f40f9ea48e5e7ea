#include "ifmap/sync/lockstep.hpp"

#include <algorithm>
#include <utility>

namespace ifmap_v1::sync {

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
  match(std::exchange(from_source_, {}), &Race::source, &Race::own, now);
}

void Lockstep::on_new_source(TimePoint now) {
  from_source_ = {};
  unexplained_since_ = now;
  is_settled_ = false;
}

void Lockstep::on_own_reply_end(TimePoint now) {
  match(std::exchange(own_, {}), &Race::own, &Race::source, now);
}

void Lockstep::on_purge() {
  is_settled_ = false;
  for (auto& [item, race] : races_) memory_ -= memory_of_a_write(item) * std::exchange(race.own, {}).size();
  forget_if([](const db::Item& /*item*/, const Race& race) { return race.source.empty(); });
}

void Lockstep::match(Writes writes, Side sender, Side other, TimePoint now) {
  for (Write& write : writes.list()) {
    const std::size_t memory = memory_of_a_write(write.item);
    const auto race = races_.try_emplace(std::move(write.item)).first;
    Queue& sent = race->second.*sender;
    Queue& ahead = race->second.*other;
    memory_ -= memory * (sent.size() + ahead.size());

    const auto same = std::ranges::find(ahead, write.effect, &Unmatched::effect);
    if (same == ahead.end()) {
      sent.push_back({write.effect, now});
    } else {
      // Both have been here. Whatever only one of them sent before, the other has skipped.
      caught_up_to_ = std::max(caught_up_to_, sender == &Race::source ? now : same->at);
      ahead.erase(ahead.begin(), same + 1);
      sent.clear();
    }

    memory_ += memory * (sent.size() + ahead.size());
    if (sent.empty() && ahead.empty()) races_.erase(race);
  }
  if (!writes.has_overflowed() && memory_ <= memory_for_writes) return;
  forget_all();
  is_settled_ = false;
  lost_track_at_ = unexplained_since_ = now;
}

void Lockstep::observe(const db::Stage& stage) {
  const db::Difference pending = stage.pending();
  if (pending.empty() && has_lost_track()) {
    forget_all();
    lost_track_at_.reset();
  }
  if (pending.deleted == 0) is_settled_ = true;
}

void Lockstep::tidy(const db::Stage& stage, Duration quiet_period, TimePoint now) {
  // Such as a value that was published again, unchanged, to one server only.
  forget_if([&](const db::Item& item, const Race& race) {
    return is_over(race, quiet_period, now) && !stage.would_change(item);
  });
  // Two servers may always differ in something, such as the root's timestamps.
  if (lost_track_at_ && now >= *lost_track_at_ + quiet_period) lost_track_at_.reset();
  if (!is_settled_) is_settled_ = compare(stage).trailing_missing == stage.pending().deleted;
}

Lockstep::Comparison Lockstep::compare(const db::Stage& stage) const {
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
    if (is_missing) ++found.own_deletes;
    if (is_missing && is_ignored(race.own.back())) ++found.ignored_deletes;
    const auto oldest_open = std::ranges::find_if_not(race.own, is_ignored);
    if (oldest_open != race.own.end()) found.leads_since = earliest(found.leads_since, oldest_open->at);
  }
  return found;
}

Lockstep::Lasting Lockstep::lasting(const db::Stage& stage, TimePoint now) const {
  const db::Difference pending = stage.pending();
  if (pending.empty()) return {.items = 0};
  if (now < unexplained_since_ + lasting_difference)
    return {.changes_at = unexplained_since_ + lasting_difference};

  std::size_t items = pending.added + pending.changed + pending.deleted;
  Deadline changes_at;
  for (const auto& [item, race] : races_) {
    const TimePoint lasts_at = race.began() + lasting_difference;
    if (now >= lasts_at || !stage.would_change(item)) continue;
    --items;
    changes_at = earliest(changes_at, lasts_at);
  }
  return {items, changes_at};
}

/// For an item that is equal on both sides. That alone is not enough: if the source has added and deleted it,
/// and this server's feed has stalled, the addition is still to come, and must not pass for news.
bool Lockstep::is_over(const Race& race, Duration quiet_period, TimePoint now) const {
  if (now < race.began() + lasting_difference) return false;
  if (race.source.empty() || race.source.back().at < caught_up_to_) return true;
  return is_settled_ && now >= race.source.back().at + quiet_period;
}

void Lockstep::forget_all() {
  races_.clear();
  memory_ = 0;
}

}  // namespace ifmap_v1::sync
