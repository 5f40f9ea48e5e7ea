#include "ifmap/src/sync/gate.hpp"

#include <algorithm>

namespace ifmap::sync {
namespace {

using Standing = MarkerWatch::Standing;

Verdict open(std::string ground) { return {State::synced, std::move(ground)}; }
Verdict waiting(std::string reason, Deadline until = {}) {
  return {State::waiting, std::move(reason), until};
}

/// Whoever withdraws a marker, or garbles one, knows of markers and will set it again.
bool expects_a_marker(const Candidate& candidate) {
  const Standing standing = candidate.marker().standing();
  return standing == Standing::withdrawn || standing == Standing::unreadable;
}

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

  if (const std::optional<Marker> marker = candidate.marker().marker()) {
    if (auto behind = floors_.objection(*marker, candidate.stage(), candidate.is_source())) {
      return {.state = State::waiting, .reason = std::move(*behind), .releasable = true};
    }
  }
  return hold(candidate, witnesses, now).value_or(confirmation);
}

Verdict Gate::confirm(Candidate& candidate, std::span<const Candidate* const> witnesses,
                      TimePoint now) const {
  if (candidate.marker().standing() == Standing::valid) return open("marker");

  const std::string objection{candidate.marker().objection()};
  if (expects_a_marker(candidate)) return waiting(objection);
  if (policy_->end_of_rib == EndOfRib::marker) {
    if (candidate.marker().standing() == Standing::outdated) return waiting(objection);
    return waiting(objection + (candidate.is_bare_root() ? ", and nothing is linked to the root" : "") +
                   "; if the publisher sets none, use end-of-rib mode quiet");
  }

  if (!candidate.has_settled()) {
    if (candidate.is_bare_root()) return waiting(objection + ", and nothing but a bare root");
    if (now < candidate.settled_at()) {
      return waiting(objection + "; waiting for " + what_settling_needs(candidate), candidate.settled_at());
    }
    // Silence is weak evidence that an item is gone, and another server that has it is strong evidence
    // against.
    const auto lacks_less = [&](const Candidate* other) {
      return !expects_a_marker(*other) && !other->marker().marker() && !other->is_bare_root() &&
             !other->has_settled() && has_more(*other, candidate);
    };
    if (std::ranges::any_of(witnesses, lacks_less)) return waiting(objection + "; another server lacks less");
    candidate.note_settled();
  }
  return open("quiet");
}

std::optional<Verdict> Gate::hold(const Candidate& candidate, std::span<const Candidate* const> witnesses,
                                  TimePoint now) {
  if (!policy_->holds_are_on()) return std::nullopt;
  const bool empties = empties_the_graph(candidate);
  const bool is_mass_delete = empties || policy_->is_too_many(candidate.missing(), candidate.visible_items());
  if (is_mass_delete && !held_since_) held_since_ = now;
  if (!held_since_) return std::nullopt;

  Verdict held{.state = State::held, .releasable = true};
  held.reason = "mass delete: it would delete " + std::to_string(candidate.missing()) + " of " +
                std::to_string(candidate.visible_items()) + " items; waiting for ";
  const bool has_marker = candidate.marker().standing() == Standing::valid;
  if (empties) {
    held.reason += "a refill or a release, because only a bare root is left";
  } else if (!is_mass_delete) {
    // A refill that has brought the share under the limit is not thereby complete.
    held.until = candidate.settled_at();
    held.reason += "the server to settle, or a release";
  } else if (has_marker) {
    const auto agrees = [&](const Candidate* other) {
      return is_trusted_witness(*other, now) && other->stage().misses_the_same(candidate.stage());
    };
    if (is_trusted_witness(candidate, now) && std::ranges::any_of(witnesses, agrees)) return std::nullopt;
    held.until = std::max(*held_since_, candidate.settling().last_return()) + policy_->hold_time;
    held.reason += "a refill, a second server that agrees, the hold time or a release";
  } else {
    held.reason += "a refill or a release";
  }
  if (held.until && now >= *held.until) return std::nullopt;
  return held;
}

bool Gate::empties_the_graph(const Candidate& candidate) const {
  return !graph_is_bare_ && candidate.missing() > 0 && candidate.is_bare_root();
}

bool Gate::is_trusted_witness(const Candidate& candidate, TimePoint now) const {
  const std::optional<Marker> marker = candidate.marker().marker();
  return marker && may_accept(*marker) && now >= candidate.settled_at();
}

void Gate::resume(const std::optional<Marker>& marker, bool is_bare_root) {
  graph_is_bare_ = is_bare_root;
  if (marker) floors_.move_to(*marker, {});
}

void Gate::committed(Candidate& candidate) {
  held_since_.reset();
  graph_is_bare_ = candidate.is_bare_root();
  const Unmarked unmarked = candidate.take_unmarked();
  if (const std::optional<Marker> marker = candidate.marker().marker()) floors_.move_to(*marker, unmarked);
}

}  // namespace ifmap::sync
