#include "ifmap/sync/candidate.hpp"

#include "base/invariant.hpp"
#include "ifmap/protocol/over_limit.hpp"

namespace ifmap_v1::sync {

void Candidate::on_entries(std::span<const Entry> entries) {
  is_reading_ = true;
  if (entries.size() > 1) replica_.expect(entries);
  for (const Entry& entry : entries) {
    if (tail_.takes(entry)) continue;
    if (tail_.is_open()) apply_tail();
    on_entry(entry);
  }
  if (lockstep_) lockstep_->on_own_entries(entries);
}

void Candidate::on_entry(const Entry& entry) {
  if (!broken_limit_.empty()) return;
  changes_.apply(entry, replica_);
  if (entry.kind != EntryKind::found && policy_->end_of_rib != EndOfRib::none &&
      digest_.on_live_entry(entry, replica_))
    tail_.open();
  const auto [memory, fullest_bag] = stage().usage();
  const Limits& limits = policy_->limits;
  if (memory > limits.max_stage_memory)
    broken_limit_ = protocol::over_limit("what it has sent is", "max-stage-memory", limits.max_stage_memory);
  if (fullest_bag > limits.max_bag_values)
    broken_limit_ = protocol::over_limit("an item is", "max-bag-values", limits.max_bag_values);
}

void Candidate::apply_tail() {
  for (const Entry& entry : tail_.close()) on_entry(entry);
}

bool Candidate::take_up_tail(TimePoint now) {
  if (is_reading_ || !tail_.is_open()) return false;
  apply_tail();
  take_stock(now);
  return true;
}

void Candidate::on_reply_end(TimePoint now) {
  is_reading_ = false;
  if (tail_.is_empty()) tail_ = {};
  changes_.end_snapshot(replica_);
  if (wait_ && !wait_->is_over) wait_->clock.on_reply_end(now);
  take_stock(now);
}

void Candidate::take_stock(TimePoint now) {
  if (policy_->end_of_rib != EndOfRib::none) digest_.observe(replica_, now);
  // The digest shows that the source of truth no longer has what is kept.
  if (digest_.is_met() && stage().kept() > 0) stop_being_followed();

  const bool was_purged = std::exchange(purges_seen_, marker().purges()) != marker().purges();
  const bool has_marker_again = policy_->end_of_rib == EndOfRib::marker && marker().marker();
  if (was_purged || has_marker_again) needs_no_marker_ = false;
  if (was_purged) {
    stop_being_followed();
    forget_answers();
  }
  audit_.observe(stage());
  census_.observe(stage());

  if (lockstep_) {
    lockstep_->on_own_reply_end(now);
    if (!has_snapshot()) lockstep_->on_snapshot(now);
    if (was_purged || lacks_much()) lockstep_->on_purge();
    lockstep_->observe(stage());
  }

  const bool lacked_much = std::exchange(lacked_much_, lacks_much());
  if (!wait_ || wait_->is_over) return start_waiting(now);
  const Duration reading = wait_->clock.reading(now);
  // A mass delete may also come in several small replies.
  if (was_purged || has_new_mass_delete() || (lacked_much_ && !lacked_much)) {
    wait_->settling = start_settling(reading);
  } else {
    wait_->settling.observe({stage().size(), stage().awaited()}, reading);
  }
}

void Candidate::on_answer(const ProbeAnswer& answer, TimePoint now) {
  digest_.on_answer(answer, now);
  if (wait_ && role_ != Role::standby) wait_->clock.on_answer(answer, now);
}

void Candidate::start_waiting(TimePoint now) {
  wait_ = Wait{ListeningClock{*policy_, now}, start_settling({})};
}

/// Its silence against an earlier graph, or in another role, counts no longer.
void Candidate::start_over(TimePoint now) {
  needs_no_marker_ = false;
  forget_answers();
  if (!has_snapshot()) return;
  const bool is_being_refilled = settling().is_refilling() && !lockstep().has_been_complete();
  start_waiting(now);
  if (is_being_refilled) wait_.value().settling.assume_refill();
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
  if (visible_items() == 0) {
    // A source of truth that does not clear it is a sign of a refill, or at best says nothing.
    const Duration least = policy_->asks_the_truth ? policy_->refill_period : Duration{};
    return std::max(settling().steady_at(*policy_), settling().started() + least);
  }
  if (missing() == 0 || has_kept_up()) return std::nullopt;
  return settling().given_up_at(*policy_);
}

bool Candidate::is_settled(TimePoint now) const {
  const std::optional<Duration> reading = settled_at();
  return !reading || clock().has_reached(*reading, now);
}

Duration Candidate::held_since(TimePoint now) const {
  return wait_.value().held_since.value_or(clock().reading(now));
}

void Candidate::confirm_without_marker(bool is_by_the_truth) {
  needs_no_marker_ = true;
  is_confirmed_by_the_truth_ = is_by_the_truth;
  replica_.marker.stop_expecting();
}

void Candidate::set_need(Need need) {
  audit_.set_need(missing() > 0 ? need : Need::nothing);
  census_.set_need(visible_items() == 0 ? need : Need::nothing);
}

void Candidate::stop_being_followed() {
  if (!std::exchange(is_followed_, false)) return;
  give_up_all_that_is_kept();
  forget_answers();
}

void Candidate::keep_all_but_what_is_gone() {
  replica_.stage.keep_missing();
  give_up_what_is_gone();
}

void Candidate::keep_as(const Candidate& source) {
  if (source.stage().kept() > 0 && has_snapshot() && !marker().marker())
    replica_.stage.keep_as(source.stage());
}

void Candidate::give_up_what_is_gone() {
  for (const Audit::Gone& gone : audit_.gone()) {
    // One that the server has sent since the answer has been made again.
    if (stage().is_missing(gone.item)) replica_.stage.remove(gone.item);
  }
}

void Candidate::forget_answers() {
  audit_ = {};
  census_ = {};
}

void Candidate::keep_in_step() {
  if (!lockstep_) lockstep_.emplace();
}

void Candidate::keep_in_step_with(Candidate& successor) {
  successor.keep_in_step();
  lockstep_ = std::move(successor.lockstep()).reversed();
}

void Candidate::follow_commit(const OtherCommit& commit, TimePoint now) {
  replica_.stage.rebase();
  keep_in_step();
  if (commit.is_by_a_new_source) {
    lockstep().on_new_source(now);
    if (has_snapshot() || is_reading_) changes_.on_new_graph(stage());
  } else {
    lockstep().on_source_committed(now);
  }
  if (is_whole()) lockstep().observe(stage());
  if (role_ == Role::contender && !commit.difference.empty()) start_over(now);
}

Lockstep::Comparison Candidate::comparison() const { return lockstep_.value().compare(stage()); }

bool Candidate::has_kept_up() const {
  return lockstep_ && lockstep_->has_been_complete() && visible_items() > 0 &&
         comparison().believed_deletes == missing();
}

bool Candidate::lacks_much() const {
  return missing() > 0 && (policy_->is_too_many(missing(), visible_items()) || is_bare_root());
}

void Candidate::take_role(Role role, TimePoint now) {
  invariant(role != Role::source, "only a commit makes a source");
  role_ = role;
  is_followed_ = false;  // What it has kept goes when it follows its successor's commit.
  keep_in_step();
  start_over(now);
}

db::SyncStage& Candidate::stage_to_commit() {
  invariant(is_whole(), "only whole replies are committed");
  return replica_.stage;
}

void Candidate::on_committed() {
  wait_.value().is_over = true;
  role_ = Role::source;
  lockstep_.reset();
  has_own_hold_ = false;
  if (!std::exchange(is_followed_, true) || stage().kept() == 0) forget_answers();
}

std::optional<Position> Candidate::take_position() {
  const std::optional<Marker> valid = marker().marker();
  if (!valid) return std::nullopt;
  return Position{*valid, changes_.take(), server_, marker().marked_at()};
}

}  // namespace ifmap_v1::sync
