#include "ifmap/sync/gate.hpp"

#include <algorithm>

namespace ifmap_v1::sync {
namespace {

using Standing = protocol::MarkerWatch::Standing;

Verdict open(std::string ground) { return {State::synced, std::move(ground)}; }

/// With no graph to compare them with, only their sizes tell. Those of two whole servers differ a little.
bool has_more(const Candidate& one, const Candidate& other) {
  if (one.visible_items() > 0) return one.missing() < other.missing();
  return one.stage().size() * 100 > other.stage().size() * 101;
}

std::string what_settling_needs(const Candidate& candidate) {
  if (candidate.visible_items() == 0) return "its graph to stop growing";
  return candidate.settling().is_refilling() ? "its refill to end" : "missing items to come back";
}

}  // namespace

Verdict Gate::judge(Candidate& candidate, std::span<const Candidate* const> witnesses, TimePoint now) {
  if (policy_->end_of_rib == EndOfRib::none) return open("none");

  Verdict confirmation = confirm(candidate, witnesses, now);
  if (confirmation.state != State::synced) return confirmation;

  if (candidate.is_too_shallow() && candidate.missing() > 0)
    return waiting_for("another server", "the graph is deeper than it lets a subscription reach");
  if (auto behind = floors_.objection(candidate))
    return {.state = State::waiting, .reason = std::move(*behind), .releasable = true};
  return hold(candidate, witnesses, now).value_or(confirmation);
}

Verdict Gate::release(const Candidate& candidate) const {
  if (candidate.marker().marker()) return open("marker");
  return open(policy_->end_of_rib == EndOfRib::quiet ? "quiet" : "release");
}

Verdict Gate::confirm(Candidate& candidate, std::span<const Candidate* const> witnesses,
                      TimePoint now) const {
  if (candidate.marker().standing() == Standing::valid) return open("marker");
  const std::string objection = candidate.marker().objection();
  if (candidate.marker().is_expected()) return waiting_for("a new marker", objection);
  if (candidate.needs_no_marker()) return release(candidate);

  if (policy_->end_of_rib == EndOfRib::marker) {
    if (candidate.marker().standing() == Standing::outdated) return waiting_for("a new marker", objection);
    return waiting_for("a marker",
                       objection + (candidate.is_bare_root() ? ", and nothing is linked to the root" : "") +
                           "; if the publisher sets none, use end-of-rib mode quiet");
  }

  if (candidate.is_bare_root()) return waiting_for("a refill", objection + ", and nothing but a bare root");
  // Silence is weak evidence that an item is gone, and another server that has it is strong evidence against.
  const auto lacks_less = [&](const Candidate* other) {
    return !other->marker().is_expected() && !other->marker().marker() && !other->is_bare_root() &&
           !other->needs_no_marker() && has_more(*other, candidate);
  };
  if (std::ranges::any_of(witnesses, lacks_less))
    return waiting_for("its settling", objection + "; another server lacks less");
  // A slow server has not failed, and may be about to show that it has what this one lacks.
  if (candidate.missing() > 0 && std::ranges::any_of(witnesses, &Candidate::is_slow)) {
    const Duration patience = candidate.settling().last_return() + policy_->refill_period;
    if (!candidate.clock().has_reached(patience, now))
      return {State::waiting, objection + "; waiting for a slow server that may lack less", patience};
  }
  if (!candidate.is_settled(now)) {
    return {State::waiting, objection + "; waiting for " + what_settling_needs(candidate),
            candidate.settled_at()};
  }
  candidate.confirm_without_marker();
  return open("quiet");
}

/// For a wait that no clock ends.
Verdict Gate::waiting_for(std::string_view remedy, std::string reason) const {
  if (policy_->offers_releases) reason.append("; ").append(remedy).append(" or a release ends the wait");
  return {.state = State::waiting, .reason = std::move(reason), .releasable = true};
}

std::optional<Verdict> Gate::hold(Candidate& candidate, std::span<const Candidate* const> witnesses,
                                  TimePoint now) {
  if (!policy_->holds_are_on()) return std::nullopt;
  // Not during a hold, or the window itself would end it.
  if (!is_holding_) recent_deletes_.forget_old(now);
  const bool empties = empties_the_graph(candidate);
  const bool is_mass_delete = empties || is_too_many(candidate.missing(), candidate.visible_items());
  is_holding_ = is_holding_ || is_mass_delete;
  if (!is_holding_) return std::nullopt;

  Verdict held{.state = State::held, .reason = describe_mass_delete(candidate), .releasable = true};
  if (empties) {
    held.reason += "a refill or a release, because only a bare root is left";
  } else if (!is_mass_delete) {
    // A refill that has brought the share under the limit is not thereby complete.
    if (candidate.is_settled(now)) return std::nullopt;
    held.ends_at = candidate.settled_at();
    held.reason += "the server to settle, or a release";
  } else if (candidate.marker().marker()) {
    const auto agrees = [&](const Candidate* other) {
      return is_trusted_witness(*other, now) && other->stage().misses_the_same(candidate.stage());
    };
    if (is_trusted_witness(candidate, now) && std::ranges::any_of(witnesses, agrees)) return std::nullopt;
    held.ends_at =
        std::max(candidate.note_held(now), candidate.settling().last_return()) + policy_->hold_time;
    if (candidate.clock().has_reached(*held.ends_at, now)) return std::nullopt;
    held.reason += "a refill, a second server that agrees, the hold time or a release";
  } else {
    held.reason += "a refill or a release";
  }
  return held;
}

/// Together with the deletes of the window, and of the items that there were before those.
bool Gate::is_too_many(std::size_t deletes, std::size_t items) const {
  const std::size_t recent = recent_deletes_.count();
  return deletes > 0 && policy_->is_too_many(deletes + recent, items + recent);
}

std::string Gate::describe_mass_delete(const Candidate& candidate) const {
  std::string text = "mass delete: it would delete " + std::to_string(candidate.missing()) + " of " +
                     std::to_string(candidate.visible_items()) + " items";
  if (recent_deletes_.count() > 0)
    text += ", after " + std::to_string(recent_deletes_.count()) + " within the delete window";
  return text + "; waiting for ";
}

bool Gate::empties_the_graph(const Candidate& candidate) const {
  return !graph_is_bare_ && candidate.missing() > 0 && candidate.is_bare_root();
}

bool Gate::is_trusted_witness(const Candidate& candidate, TimePoint now) const {
  const std::optional<Marker> marker = candidate.marker().marker();
  return candidate.is_whole() && marker && may_accept(*marker) && candidate.is_settled(now);
}

void Gate::resume(const std::optional<Position>& position, bool is_bare_root) {
  graph_is_bare_ = is_bare_root;
  if (position) floors_.move_to(*position);
}

void Gate::committed(Candidate& candidate, const db::Difference& difference, bool was_released,
                     TimePoint now) {
  is_holding_ = false;
  graph_is_bare_ = candidate.is_bare_root();

  // A mass delete that has been believed must not hold back the next small one.
  const std::size_t items_before = candidate.stage().size() - difference.added + difference.deleted;
  if (is_too_many(difference.deleted, items_before)) {
    recent_deletes_.clear();
  } else if (policy_->holds_are_on()) {
    recent_deletes_.add(difference.deleted, now);
  }

  std::optional<Position> position = candidate.take_position();
  if (was_released && position) floors_.forget(position->marker.database);
  if (was_released && !position) candidate.confirm_without_marker();
  if (position && position->marker.generation) {
    floors_.move_to(std::move(*position));
  } else if (!difference.empty()) {
    floors_.lose_track();
  }
}

}  // namespace ifmap_v1::sync
