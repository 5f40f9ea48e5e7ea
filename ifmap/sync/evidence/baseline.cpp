#include "ifmap/sync/evidence/baseline.hpp"

#include <algorithm>
#include <utility>

#include "ifmap/sync/session/session.hpp"

namespace ifmap_v1::sync {

void Baseline::resume(const Provenance& provenance, std::size_t size, bool is_bare_root, TimePoint saved_at,
                      TimePoint now) {
  has_graph_ = true;
  size_ = size;
  is_bare_root_ = is_bare_root;
  marker_ = provenance.marker;
  if (provenance.position) move_floor_to(*provenance.position);
  history_ = History{provenance.past, saved_at};
  peak_.add(provenance.peak, now);
  if (const auto held = provenance.size_when_held) hold_ = {std::max(provenance.peak, *held), *held};
  doubts_markers_ = provenance.doubts_markers;
  excuses_ = provenance.excuses;
  may_be_behind_ = provenance.may_be_behind;
  changed_by_ = provenance.server;
  changed_at_ = saved_at;
}

Provenance Baseline::without_its_lists(TimePoint now) const {
  const bool is_one_servers_alone =
      is_one_state_ || changed_by_another_at_ < now - policy_->time_to_notice_staleness();
  // With its marker, the cache of a graph that is cut off would pass for a whole dump.
  return {.marker = may_be_cut_off_ ? std::nullopt : marker_,
          .peak = scale(now).peak,
          .size_when_held = hold_ ? std::optional{hold_->size} : std::nullopt,
          .doubts_markers = doubts_markers_,
          .excuses = {excuses_.unmarked_server, excuses_.digest_difference, excuses_.is_cut_off},
          .server = is_one_servers_alone ? changed_by_ : "",
          .may_be_behind = may_be_behind_};
}

Provenance Baseline::provenance(TimePoint now) const {
  Provenance all = without_its_lists(now);
  if (const Position* floor = floor_for({})) all.position = *floor;
  all.past = history_.past();
  all.excuses = excuses_;
  return all;
}

Provenance Baseline::last_commit(TimePoint now) const {
  Provenance last = without_its_lists(now);
  if (const Position* floor = floor_for({})) {
    last.position = {floor->marker, ChangesSinceMarker{floor->changes.knowledge()}, floor->server,
                     floor->marked_at};
    last.position->changes.add(changes_of_the_last_commit_);
  }
  History::Turn turn = history_.last_turn();
  last.past = std::move(turn.lost);
  last.written = std::move(turn.written);
  if (was_last_commit_a_release_) last.excuses = excuses_;
  return last;
}

// Floors

const Position* Baseline::floor_for(const Marker& marker) const {
  const auto found = floors_.find(marker.generation ? marker.database : latest_database_);
  return found == floors_.end() ? nullptr : &found->second;
}

bool Baseline::is_below_floor(const Marker& marker) const {
  const Position* floor = floor_for(marker);
  return floor != nullptr && marker.generation < floor->marker.generation;
}

bool Baseline::is_above_floor(const std::optional<Marker>& marker) const {
  const Position* floor = marker ? floor_for(*marker) : nullptr;
  return floor != nullptr && is_ahead(marker, floor->marker);
}

void Baseline::move_floor_to(Position position) {
  if (!position.marker.generation) return;
  latest_database_ = position.marker.database;
  Position& floor = floors_[latest_database_];
  changes_of_the_last_commit_ = std::exchange(position.changes, ChangesSinceMarker{});
  position.continue_from(std::move(floor));
  position.changes.add(changes_of_the_last_commit_);
  floor = std::move(position);
}

/// For a commit that has changed the graph under no generation, and so by an unknown amount.
void Baseline::lose_track_of_floors() {
  for (auto& [database, floor] : floors_) floor = Position{floor.marker};
}

// Holds

bool Baseline::is_mass_delete(const Session& session, TimePoint now) const {
  const std::size_t deletes = session.disputes().unproven_deletes();
  if (deletes == 0 || !policy_->holds_are_on()) return false;
  if (session.is_bare_root() && !is_bare_root_) return true;

  const auto [peak, size] = scale(now);
  const std::size_t lost = peak - size + deletes;
  const std::size_t gained = hold_ ? 0 : session.stage().pending().added;
  return policy_->is_too_many(deletes, size) || policy_->is_too_many(lost - std::min(lost, gained), peak) ||
         policy_->is_too_many_unseen(deletes - session.stage().missing(db::Absence::live), size);
}

std::size_t Baseline::recent_loss(TimePoint now) const { return scale(now).peak - scale(now).size; }

void Baseline::begin_hold(bool has_a_marker, TimePoint now) {
  doubts_markers_ = doubts_markers_ || has_a_marker;
  hold_ = scale(now);
}

// Commits

void Baseline::on_committed(const Session& session, const Ruling& ruling, Commit commit, TimePoint now) {
  if (commit.difference.deleted > 0) peak_.add(size_, now);
  peak_.lower_by(commit.proven_deletes);
  if (hold_) {
    const std::size_t proven = std::min(commit.proven_deletes, hold_->size);
    hold_ = {hold_->peak - proven, hold_->size - proven};
  }
  // A mass delete that has been believed must not hold back the next small one.
  if (ruling.proof.is_conclusive) peak_.clear();
  if (ruling.proof.is_conclusive || !ruling.is_mass_delete) hold_.reset();
  size_ = size_ + commit.difference.added - commit.difference.deleted;

  if (!session.is_source() || session.marker() != marker_) marker_since_ = now;
  follow(session);
  if (!commit.difference.empty()) note_change(session, now);
  if (const auto* open = std::get_if<Open>(&ruling.verdict)) {
    if (!ground_ || open->ground != Ground::graph) ground_ = open->ground;
    may_be_behind_ = false;
  }
  note_excuses(session, ruling.proof.is_a_release);
  if (session.disputes().earlier_states() + session.disputes().replays() == 0) history_.unpin_all();

  // A release may take the graph back.
  if (ruling.proof.is_a_release && marker_)
    floors_.erase(marker_->generation ? marker_->database : latest_database_);
  if (commit.position && commit.position->marker.generation) {
    move_floor_to(std::move(*commit.position));
  } else if (!commit.difference.empty()) {
    lose_track_of_floors();
  }
}

void Baseline::on_committed_without_details(const Session& session) {
  follow(session);
  size_ = session.stage().size() + session.stage().difference().deleted - session.stage().difference().added;
  lose_track_of_floors();
  if (marker_) move_floor_to({*marker_});
}

void Baseline::follow(const Session& session) {
  has_graph_ = true;
  is_bare_root_ = session.is_bare_root() && session.disputes().unproven_deletes() == 0;
  may_be_cut_off_ = session.may_be_cut_off();
  is_one_state_ = session.stage().difference().empty();
  marker_ = session.marker();
  doubts_markers_ = marker_ && session.disputes().awaited() > 0;
}

void Baseline::note_change(const Session& session, TimePoint now) {
  if (session.server() != changed_by_) {
    changed_by_ = session.server();
    changed_by_another_at_ = changed_at_;
  }
  // What a relay that is cut off has sent is as old as its last news.
  changed_at_ = session.is_a_cut_off_relay() ? std::max(changed_at_, session.relay()->current_at) : now;
}

void Baseline::note_excuses(const Session& session, bool is_release) {
  was_last_commit_a_release_ = is_release;
  if (marker_ || session.server() != excuses_.unmarked_server) excuses_.unmarked_server.clear();
  excuses_.digest_difference = session.digest().tolerated();
  excuses_.is_cut_off = may_be_cut_off_ && (is_release || excuses_.is_cut_off);
  if (!is_release) return;
  if (!marker_ && policy_->expects_markers()) excuses_.unmarked_server = session.server();
  excuses_.discrepancies.merge(session.initial_check().objections());
  if (const std::optional<Staleness>& staleness = session.staleness())
    excuses_.discrepancies.insert(staleness->items.begin(), staleness->items.end());
}

}  // namespace ifmap_v1::sync
