#include "ifmap/src/sync/candidate.hpp"

#include "ifmap/src/protocol/over_limit.hpp"

namespace ifmap::sync {

void Candidate::on_entries(std::span<const Entry> entries) {
  is_reading_ = true;
  if (entries.size() > 1) replica_.expect(entries);
  for (const Entry& entry : entries) on_entry(entry);
}

void Candidate::on_entry(const Entry& entry) {
  if (!excess_.empty()) return;
  replica_.apply(entry);
  const auto [memory, fullest_bag] = stage().usage();
  const Limits& limits = policy_->limits;
  if (memory > limits.max_stage_memory)
    excess_ = protocol::over_limit("what it has sent is", "max-stage-memory", limits.max_stage_memory);
  if (fullest_bag > limits.max_bag_values)
    excess_ = protocol::over_limit("an item is", "max-bag-values", limits.max_bag_values);
  if (entry.kind == EntryKind::found || entry.kind == EntryKind::updated) note_age(entry);
}

void Candidate::note_age(const Entry& entry) {
  if (protocol::is_marker(entry.item.metadata)) {
    reply_has_marker_ = reply_has_marker_ || entry.item.node == policy_->root;
    return;
  }
  newest_ = std::max(newest_, entry.timestamp);
  // Only a marker with a generation can have items beyond it.
  if (has_snapshot() && marker().has_generation()) unmarked_.add(entry.item);
}

void Candidate::on_reply_end(TimePoint now) {
  is_reading_ = false;
  if (std::exchange(reply_has_marker_, false)) {
    // Within one reply the order says nothing, so only the times can tell that something is newer than the
    // marker.
    unmarked_ = {};
    if (newest_ > marker().marked_at() && marker().marked_at()) unmarked_.add_unknown();
  }
  newest_.reset();

  const bool was_purged = std::exchange(purges_seen_, marker().purges()) != marker().purges();
  if (was_purged) has_settled_ = false;
  if (settling_ && !was_purged && !has_new_mass_delete()) {
    settling_->observe({stage().size(), stage().awaited()}, now);
    return;
  }
  replica_.stage.await_missing();
  settling_.emplace(Settling::Sample{stage().size(), stage().awaited()}, now);
}

bool Candidate::has_new_mass_delete() const {
  const std::size_t newly_missing = missing() - stage().awaited();
  return newly_missing > 0 && (policy_->is_too_many(newly_missing, visible_items()) || is_bare_root());
}

TimePoint Candidate::settled_at() const {
  if (visible_items() == 0) return settling().steady_at(*policy_);
  return missing() == 0 ? TimePoint::min() : settling().given_up_at(*policy_);
}

std::optional<db::Difference> Candidate::commit(std::chrono::milliseconds patience) {
  const std::optional<db::Difference> difference = replica_.stage.commit(patience);
  is_source_ = is_source_ || difference.has_value();
  return difference;
}

}  // namespace ifmap::sync
