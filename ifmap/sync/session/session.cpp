// The part of Session that gathers the evidence.

#include "ifmap/sync/session/session.hpp"

#include <utility>

#include "ifmap/protocol/over_limit.hpp"

namespace ifmap_v1::sync {

using db::Absence;

Session::Session(const Subscribe& subscribe, protocol::Replica replica, const Policy& policy,
                 const Baseline& baseline, TimePoint now)
    : id_{subscribe.id},
      policy_{&policy},
      baseline_{&baseline},
      opened_at_{now},
      setup_limit_{subscribe.setup_limit},
      pulse_{subscribe, policy, now},
      replica_{std::move(replica)},
      digest_{baseline.excuses().digest_difference},
      report_{.server = subscribe.server, .since = now} {}

// What its server does

void Session::on_subscribed(bool is_depth_limited, TimePoint now) {
  if (is_depth_limited) depth_.emplace();
  enter(State::loading, "reading the snapshot", now);
}

void Session::on_snapshot_bytes(std::uint64_t bytes, std::optional<std::uint64_t> total) {
  pulse_.on_snapshot_begun();
  report_.snapshot.bytes = bytes;
  report_.snapshot.total_bytes = total;
}

void Session::on_entries(std::span<const Entry> entries) {
  is_reading_ = true;
  replica_.stage.start_sorting();
  if (!has_snapshot()) report_.snapshot.items += entries.size();
  if (entries.size() > 1) replica_.expect(entries);
  for (const Entry& entry : entries) {
    if (tail_.takes(entry)) continue;
    if (tail_.is_open()) apply_tail();
    apply(entry);
  }
}

void Session::apply(const Entry& entry) {
  if (!broken_limit_.empty()) return;
  if (entry.kind == EntryKind::deleted && !baseline_->has_graph() && stage().has(entry.item))
    claim_.initial_check.on_live_delete(entry.item);
  changes_.apply(entry, replica_);
  if (entry.kind != EntryKind::notified && protocol::is_marker(entry.item.metadata)) {
    has_new_marker_ = true;
    lacking_at_marker_ = stage().difference().deleted;
  }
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

void Session::apply_tail() {
  for (const Entry& entry : tail_.close()) apply(entry);
}

bool Session::take_up_tail(bool is_beside_a_source, TimePoint now) {
  if (is_reading_ || !tail_.is_open()) return false;
  apply_tail();
  take_stock(is_beside_a_source, now);
  return true;
}

void Session::on_reply_end(bool is_beside_a_source, TimePoint now) {
  is_reading_ = false;
  replica_.stage.start_sorting();
  if (tail_.is_empty()) tail_ = {};
  changes_.end_snapshot(replica_);
  pulse_.on_reply_end();
  report_.last_poll_reply = now;
  if (wait_) wait_->clock.on_reply_end(now);
  take_stock(is_beside_a_source, now);
}

void Session::on_answer(const ProbeAnswer& answer, TimePoint now) {
  pulse_.on_answer(answer, now);
  digest_.on_answer(answer, now);
  disputes_.on_answer(answer);
  if (wait_ && !is_standby()) wait_->clock.on_answer(answer, now);
  if (auto* contender = std::get_if<Contender>(&role_)) contender->awaits_an_answer = false;
}

// The evidence

void Session::take_stock(bool is_beside_a_source, TimePoint now) {
  has_news_ = true;
  has_been_beside_a_source_ = has_been_beside_a_source_ || is_beside_a_source;
  if (policy_->end_of_rib != EndOfRib::none) digest_.observe(replica_, now);
  if (depth_) depth_->on_changed();

  const bool is_snapshot = !has_snapshot();
  const bool is_purge = std::exchange(purges_seen_, marker_watch().purges()) != marker_watch().purges();
  if (is_snapshot || is_purge) restart(Restart::snapshot_or_purge, now);
  // The order of a snapshot says nothing, and its marker is older than what the graph has gained meanwhile.
  if (is_snapshot && std::exchange(has_new_marker_, false)) lacking_at_marker_ = 0;
  const bool is_doubted = is_beside_a_source || (is_snapshot && baseline_->doubts_markers());
  weigh_marker(is_doubted && !baseline_->is_above_floor(marker()));

  // A server that is being refilled may send anything. The source's word still counts, except between a purge
  // and the new root.
  const bool may_be_purging = is_purged() && !marker_watch().look().root_written_at;
  const bool is_believed = disputes_.lacking(Absence::awaited) == 0 || (is_source() && !may_be_purging);
  const bool is_live = is_believed && !is_snapshot && !is_purge;
  const std::size_t earlier_states = disputes_.earlier_states();
  sort_differences(is_live, now);
  if (disputes_.earlier_states() > earlier_states) claim_.value_inquiry.on_new_disputes();
  if (!is_live || lacks_much_) replica_.stage.forget_passed();  // What a purge takes away is not the past.
  claim_.initial_check.observe(stage());

  auto* standby = std::get_if<Standby>(&role_);
  if (standby != nullptr && standby->is_in_step && leads())
    standby->leads_since = earliest(standby->leads_since, now);
}

void Session::sort_differences(bool is_live, TimePoint now) {
  const std::size_t awaited_before = disputes_.awaited();
  const std::size_t deletes = disputes_.lacking(Absence::fresh);
  const bool are_believed = is_live && !lacks_much_;
  disputes_.reclassify(Absence::fresh, are_believed ? Absence::live : Absence::recent);
  if (deletes > 0 && are_believed) inquiry().patience().on_changes(now);
  if (deletes > 0 && !are_believed) claim_.inquiry.on_new_disputes();
  if (std::exchange(has_new_marker_, false) && marker_vouches())
    disputes_.reclassify(Absence::recent, Absence::awaited);

  is_bare_root_ = replica_.is_bare_root();
  const bool lacked_much = std::exchange(lacks_much_, baseline_->is_mass_delete(*this, now));
  const auto* source = as<Source>();
  const std::size_t urgent_values = disputes_.unverified() + disputes_.replays();
  disputes_.sort_revisions(
      {is_live, is_live && !lacks_much_, source == nullptr ? std::nullopt : std::optional{source->first_step},
       policy_->asks_the_truth && baseline_->has_graph()},
      baseline_->history(), now);
  if (disputes_.unverified() + disputes_.replays() > urgent_values)
    value_inquiry().patience().on_changes(now);

  if ((lacks_much_ && !lacked_much) || policy_->is_too_many(deletes, baseline_->size())) {
    restart(Restart::mass_delete, now);
  } else if (awaited_before == 0 && disputes_.unexplained() > 0 && !is_standby()) {
    restart(Restart::more_missing, now);
  } else {
    wait_.value().silence.observe({stage().size(), disputes_.awaited()}, clock().reading(now));
  }
  unexplained_since_ = disputes_.unexplained() > 0 ? earliest(unexplained_since_, now) : std::nullopt;
  has_live_deletes_since_ =
      disputes_.lacking(Absence::live) > 0 ? earliest(has_live_deletes_since_, now) : std::nullopt;
  if (auto* standby = std::get_if<Standby>(&role_); standby != nullptr && !leads())
    *standby = {.is_in_step = true};
}

/// A marker says that the server has everything. So it was set too early if a missing item comes after it, or
/// if a source of the same generation has more.
void Session::weigh_marker(bool is_refuted) {
  const std::size_t lacking = stage().difference().deleted;
  if (lacking_at_marker_)
    lacking_at_marker_ = lacking < *lacking_at_marker_ || is_refuted ? std::nullopt : std::optional{lacking};
  if (has_new_marker_ && depth_ && !is_source()) depth_->hurry();
}

void Session::restart(Restart cause, TimePoint now) {
  const bool is_refilling = cause >= Restart::new_role && unexplained_since_ && silence().is_refilling();
  if (cause == Restart::snapshot_or_purge) {
    claim_ = {};
    disputes_.reclassify(Absence::fresh, Absence::awaited);
    unexplained_since_ = TimePoint::min();
    if (auto* source = std::get_if<Source>(&role_)) source->first_step = baseline_->history().next_step();
  }
  if (cause <= Restart::mass_delete) disputes_.reclassify(Absence::live, Absence::awaited);
  if (cause != Restart::snapshot_or_purge && disputes_.lacking(Absence::recent) > 0) {
    disputes_.reclassify(Absence::recent, Absence::awaited);
    lacking_at_marker_.reset();  // A marker cannot vouch for what has come to be lacking after it.
  }
  if (cause != Restart::more_missing) claim_.inquiry.on_new_disputes();
  if (cause == Restart::new_role) {
    // A standby's changes have not been asked about, so the time for an answer begins now.
    inquiry().patience().reset();
    inquiry().patience().on_changes(now);
    claim_.value_inquiry = {};
  }
  if (cause == Restart::new_role || cause == Restart::snapshot_or_purge)
    value_inquiry().patience().on_changes(now);
  wait_ = Wait{ListeningClock{*policy_, now}, Silence{{stage().size(), disputes_.awaited()}, is_refilling}};
}

// What the source does

void Session::follow_commit(const db::Difference& difference, bool is_by_a_new_source, TimePoint now) {
  replica_.stage.rebase();
  has_been_beside_a_source_ = true;
  if (is_by_a_new_source && (has_snapshot() || is_reading_)) changes_.on_new_graph(stage());
  if (has_snapshot() && (!difference.empty() || !baseline_->is_above_floor(marker())))
    lacking_at_marker_.reset();
  if (is_whole() && !difference.empty()) sort_differences(false, now);
  on_source_current(now, now);
}

void Session::on_source_current(TimePoint as_of, TimePoint now) {
  // Two servers get the same changes. So deletes that a live source has not followed are one server's alone.
  // But a source of truth gets the time to say that it is the source which has missed them.
  const Duration allowed = policy_->asks_the_truth ? 3 * lasting_time : usual_lead;
  const bool are_ignored = has_live_deletes_since_ && as_of >= *has_live_deletes_since_ + allowed;
  if (are_ignored && is_whole() && !marker_vouches()) {
    disputes_.reclassify(Absence::live, Absence::recent);
    sort_differences(false, now);
  }
  auto* standby = std::get_if<Standby>(&role_);
  if (standby != nullptr && standby->leads_since && as_of >= *standby->leads_since + usual_lead)
    *standby = {};
}

// The source of truth, for a standby

void Session::on_lasting_differences(std::size_t count, TimePoint now) {
  if (!is_whole() || !policy_->asks_the_truth) return;
  const bool has_more = count > std::exchange(lasting_differences_, count);
  if (count == 0) claim_.value_inquiry.forget_answers();
  const bool is_known_to_be_wrong = disputes_.lacking(Absence::exists) + disputes_.earlier_states() > 0;
  if (!has_more || is_known_to_be_wrong) return;
  disputes_.doubt_pending_revisions();
  value_inquiry().patience().on_changes(now);
  claim_.inquiry.on_new_disputes();
}

bool Session::is_proved_ahead() const {
  const bool has_proof = disputes_.known_to_be_gone() > 0 || value_inquiry().has_cleared_a_value();
  return lasting_differences_ > 0 && has_proof && disputes_.open_after({}) + disputes_.unverified() == 0;
}

// Roles and commits

void Session::take_role(const Role& role, TimePoint now) {
  const bool was_standby = is_standby();
  role_ = role;
  lasting_differences_ = 0;
  claim_.value_inquiry.forget_answers();
  if (is_standby()) {
    has_been_beside_a_source_ = true;
    released_hold_.reset();
    std::get<Standby>(role_).is_in_step = is_whole() && !leads();
    if (!baseline_->is_above_floor(marker())) lacking_at_marker_.reset();
  }
  if (!has_snapshot() || (was_standby == is_standby() && (is_source() || !is_synced()))) return;
  doubts_.reset();
  enter(State::loading, is_slow() ? report_.reason : "reading a reply", now);
  report_.since = now;
  if (was_standby) restart(Restart::new_role, now);
}

void Session::prepare_commit(const Ruling& ruling, History& history, TimePoint now) {
  if (ruling.proof.is_a_release) {
    digest_.tolerate();
    replica_.marker.stop_expecting();
  }
  // A source of truth can correct a history that has the order of two values wrong.
  const bool may_be_ahead = is_source() || !baseline_->is_one_state() || policy_->asks_the_truth;
  disputes_.settle(ruling.proof, may_be_ahead, history, now);
}

std::optional<Position> Session::take_position() {
  const std::optional<Marker> valid = marker();
  if (!valid) return std::nullopt;
  return Position{*valid, changes_.take(), server(), marker_watch().marked_at()};
}

void Session::on_committed(const Ruling& ruling, TimePoint now) {
  has_been_beside_a_source_ = false;
  claim_.is_confirmed = claim_.is_confirmed || is_open(ruling.verdict);
  pulse_.on_committed(now);
  if (lacking_at_marker_) lacking_at_marker_ = stage().difference().deleted;
  sort_differences(false, now);
  accept(ruling, now);
  has_news_ = false;
}

}  // namespace ifmap_v1::sync
