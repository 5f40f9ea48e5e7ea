#include "ifmap/sync/candidate.hpp"

#include "base/invariant.hpp"
#include "ifmap/protocol/over_limit.hpp"

namespace ifmap_v1::sync {

void Candidate::on_entries(std::span<const Entry> entries) {
  is_reading_ = true;
  if (entries.size() > 1) replica_.expect(entries);
  for (const Entry& entry : entries) on_entry(entry);
}

void Candidate::on_entry(const Entry& entry) {
  if (!broken_limit_.empty()) return;
  changes_.apply(entry, replica_);
  const auto [memory, fullest_bag] = stage().usage();
  const Limits& limits = policy_->limits;
  if (memory > limits.max_stage_memory)
    broken_limit_ = protocol::over_limit("what it has sent is", "max-stage-memory", limits.max_stage_memory);
  if (fullest_bag > limits.max_bag_values)
    broken_limit_ = protocol::over_limit("an item is", "max-bag-values", limits.max_bag_values);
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

Duration Candidate::held_since(TimePoint now) const {
  return wait_.value().held_since.value_or(clock().reading(now));
}

void Candidate::confirm_without_marker() {
  needs_no_marker_ = true;
  replica_.marker.stop_expecting();
}

db::Stage& Candidate::stage_to_commit() {
  invariant(is_whole(), "only whole replies are committed");
  return replica_.stage;
}

void Candidate::on_committed() {
  wait_.value().is_over = true;
  role_ = Role::source;
}

std::optional<Position> Candidate::take_position() {
  const std::optional<Marker> valid = marker().marker();
  if (!valid) return std::nullopt;
  return Position{*valid, changes_.take(), server_, marker().marked_at()};
}

}  // namespace ifmap_v1::sync
