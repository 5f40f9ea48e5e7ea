#include "ifmap/sync/candidate.hpp"

#include "ifmap/protocol/over_limit.hpp"

namespace ifmap_v1::sync {

void Candidate::on_entries(std::span<const Entry> entries) {
  is_reading_ = true;
  if (entries.size() > 1) replica_.expect(entries);
  for (const Entry& entry : entries) on_entry(entry);
}

void Candidate::on_entry(const Entry& entry) {
  if (!excess_.empty()) return;
  changes_.apply(entry, replica_);
  const auto [memory, fullest_bag] = stage().usage();
  const Limits& limits = policy_->limits;
  if (memory > limits.max_stage_memory)
    excess_ = protocol::over_limit("what it has sent is", "max-stage-memory", limits.max_stage_memory);
  if (fullest_bag > limits.max_bag_values)
    excess_ = protocol::over_limit("an item is", "max-bag-values", limits.max_bag_values);
}

void Candidate::on_reply_end(TimePoint now) {
  is_reading_ = false;
  changes_.end_snapshot(replica_);

  const bool was_purged = std::exchange(purges_seen_, marker().purges()) != marker().purges();
  const bool has_marker_again = policy_->end_of_rib == EndOfRib::marker && marker().marker();
  if (was_purged || has_marker_again) needs_no_marker_ = false;

  if (!wait_ || wait_->is_over) {
    wait_ = Wait{ListeningClock{*policy_, now}, start_settling({})};
    return;
  }
  wait_->clock.on_reply_end(now);
  const Duration reading = wait_->clock.reading(now);
  if (was_purged || has_new_mass_delete()) {
    wait_->settling = start_settling(reading);
  } else {
    wait_->settling.observe({stage().size(), stage().awaited()}, reading);
  }
}

void Candidate::on_answer(const ProbeAnswer& answer, TimePoint now) {
  if (wait_) wait_->clock.on_answer(answer, now);
}

Settling Candidate::start_settling(Duration reading) {
  replica_.stage.await_missing();
  return {{stage().size(), stage().awaited()}, reading};
}

bool Candidate::has_new_mass_delete() const {
  const std::size_t newly_missing = missing() - stage().awaited();
  return newly_missing > 0 && (policy_->is_too_many(newly_missing, visible_items()) || is_bare_root());
}

std::optional<Duration> Candidate::settled_at() const {
  if (visible_items() == 0) return settling().steady_at(*policy_);
  if (missing() == 0) return std::nullopt;
  return settling().given_up_at(*policy_);
}

bool Candidate::is_settled(TimePoint now) const {
  const std::optional<Duration> reading = settled_at();
  return !reading || clock().has_reached(*reading, now);
}

Duration Candidate::note_held(TimePoint now) {
  std::optional<Duration>& since = wait_.value().held_since;
  if (!since) since = clock().reading(now);
  return *since;
}

void Candidate::confirm_without_marker() {
  needs_no_marker_ = true;
  replica_.marker.stop_expecting();
}

std::optional<db::Difference> Candidate::commit(std::chrono::milliseconds patience) {
  const std::optional<db::Difference> difference = replica_.stage.commit(patience);
  if (difference) is_source_ = wait_.value().is_over = true;
  return difference;
}

std::optional<Position> Candidate::take_position() {
  const std::optional<Marker> valid = marker().marker();
  if (!valid) return std::nullopt;
  return Position{*valid, changes_.take(), server_, marker().marked_at()};
}

}  // namespace ifmap_v1::sync
