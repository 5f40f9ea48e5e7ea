#include "ifmap/sync/gate.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/invariant.hpp"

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
  if (candidate.visible_items() == 0)
    return candidate.policy().asks_the_truth ? "a refill period" : "its graph to stop growing";
  return candidate.settling().is_refilling() ? "its refill to end" : "missing items to come back";
}

Judgement wait_for_the_truth(Verdict verdict, const Candidate& candidate) {
  const std::string& objection =
      candidate.visible_items() == 0 ? candidate.census().objection() : candidate.audit().objection();
  verdict.reason += "; " + (objection.empty() ? "asking the source of truth" : objection);
  return {std::move(verdict), {.need = Need::yes_or_no}};
}

}  // namespace

Judgement Gate::judge(const Candidate& candidate, Witnesses witnesses, TimePoint now) const {
  invariant(candidate.is_whole(), "only whole replies are judged");
  if (policy_->end_of_rib == EndOfRib::none) return {wait_to_catch_up(candidate, now).value_or(open("none"))};

  Judgement judgement = confirm(candidate, witnesses, now);
  if (judgement.verdict.state != State::synced) return judgement;

  if (candidate.is_too_shallow() && candidate.missing() > 0) {
    judgement.verdict =
        waiting_for("another server", "the graph is deeper than it lets a subscription reach");
  } else if (std::optional<std::string> behind = floors_.objection(candidate)) {
    judgement.verdict = {.state = State::waiting, .reason = std::move(*behind), .releasable = true};
  } else if (std::optional<Verdict> wait = wait_to_catch_up(candidate, now)) {
    return {std::move(*wait)};  // With no findings: it may yet be purged, and must then settle anew.
  } else if (policy_->holds_are_on()) {
    judgement = hold(std::move(judgement), candidate, witnesses, now);
  }
  return judgement.verdict.state == State::synced ? audit(std::move(judgement), candidate, now) : judgement;
}

void Gate::remember(const Judgement& judgement, Candidate& candidate, bool is_beside_a_feed, TimePoint now) {
  const Findings& findings = judgement.findings;
  if (judgement.verdict.state != State::synced) {
    candidate.stop_being_followed();
    candidate.set_need(findings.need);
  }
  if (findings.has_settled) candidate.confirm_without_marker(findings.is_cleared_by_the_truth);
  if (findings.is_mass_delete && is_beside_a_feed) candidate.begin_own_hold();
  if (findings.is_mass_delete && !is_beside_a_feed && !holding_since_) holding_since_ = now;
  if (findings.awaits_hold_time) candidate.start_hold_time(now);
}

Verdict Gate::release(const Candidate& candidate) const {
  if (candidate.marker().marker()) return open("marker");
  return open(policy_->end_of_rib == EndOfRib::quiet ? "quiet" : "release");
}

Judgement Gate::confirm(const Candidate& candidate, Witnesses witnesses, TimePoint now) const {
  const protocol::MarkerWatch& marker = candidate.marker();
  if (marker.standing() == Standing::valid) {
    if (candidate.digest().fails()) return {waiting_for("a state that matches", protocol::digest_mismatch)};
    // A marker may have been set too early, and nothing completes a backup later.
    const bool needs_a_census = policy_->asks_the_truth && policy_->is_single_fetch &&
                                candidate.visible_items() == 0 && !candidate.is_cleared_by_the_truth();
    if (needs_a_census) return wait_for_the_truth({State::waiting, "it has the marker"}, candidate);
    if (policy_->is_single_fetch && !policy_->asks_the_truth && candidate.is_bare_root() &&
        !marker.last().digest)
      return {waiting_for("a refill", protocol::marked_bare_root)};
    return {open("marker")};
  }
  if (marker.is_expected()) return {waiting_for("a new marker", marker.objection())};
  if (candidate.needs_no_marker())
    return {candidate.is_confirmed_by_the_truth() ? open("truth") : release(candidate)};
  if (policy_->asks_the_truth) return confirm_by_truth(candidate, witnesses, now);
  if (policy_->end_of_rib == EndOfRib::quiet) return confirm_by_silence(candidate, witnesses, now);

  if (marker.standing() == Standing::outdated) return {waiting_for("a new marker", marker.objection())};
  return {waiting_for(
      "a marker",
      marker.objection() + (candidate.is_bare_root() ? ", and nothing is linked to the root" : "") +
          (policy_->is_single_fetch ? "" : "; if the publisher sets none, use end-of-rib mode quiet"))};
}

Judgement Gate::confirm_by_truth(const Candidate& candidate, Witnesses witnesses, TimePoint now) const {
  // No answer would let a bare root or a mass delete through, so those are worth no question.
  if (candidate.is_bare_root() || candidate.lacks_much())
    return confirm_by_silence(candidate, witnesses, now);
  if (candidate.is_cleared_by_the_truth())
    return {open("truth"), {.has_settled = true, .is_cleared_by_the_truth = true}};

  if (policy_->is_single_fetch && candidate.visible_items() == 0)
    return wait_for_the_truth({State::waiting, candidate.marker().objection()}, candidate);

  Judgement by_silence = confirm_by_silence(candidate, witnesses, now);
  if (by_silence.verdict.state == State::synced) return by_silence;
  return wait_for_the_truth(std::move(by_silence.verdict), candidate);
}

Judgement Gate::confirm_by_silence(const Candidate& candidate, Witnesses witnesses, TimePoint now) const {
  const std::string objection = candidate.marker().objection();
  if (candidate.is_bare_root()) return {waiting_for("a refill", objection + ", and nothing but a bare root")};
  if (candidate.has_kept_up()) return {open("quiet"), {.has_settled = true}};
  // Silence is weak evidence that an item is gone, and another server that has it is strong evidence against.
  const auto lacks_less = [&](const Candidate* other) {
    return !other->marker().is_expected() && !other->marker().marker() && !other->is_bare_root() &&
           !other->needs_no_marker() && has_more(*other, candidate);
  };
  if (std::ranges::any_of(witnesses, lacks_less))
    return {waiting_for("its settling", objection + "; another server lacks less")};
  // A slow server has not failed, and may be about to show that it has what this one lacks.
  if (candidate.missing() > 0 && std::ranges::any_of(witnesses, &Candidate::is_slow)) {
    const Duration patience = candidate.settling().last_return() + policy_->refill_period;
    if (!candidate.clock().has_reached(patience, now))
      return {{State::waiting, objection + "; waiting for a slow server that may lack less", patience}};
  }
  if (!candidate.is_settled(now))
    return {{State::waiting, objection + "; waiting for " + what_settling_needs(candidate),
             candidate.settled_at()}};
  return {open("quiet"), {.has_settled = true}};
}

/// A server that is still fed catches up in a moment, and one that is not may be all that is left. So these
/// waits end by themselves.
std::optional<Verdict> Gate::wait_to_catch_up(const Candidate& candidate, TimePoint now) const {
  if (!candidate.is_kept_in_step()) return std::nullopt;
  const std::optional<Marker> marker =
      policy_->end_of_rib == EndOfRib::none ? std::nullopt : candidate.marker().marker();
  // A newer generation explains any difference, except a write that only the source is known to have had.
  const bool is_newer = marker && floors_.is_above(*marker);

  // The source has just had what it lacks, so its marker may have been set too early.
  if (marker && !is_newer && !candidate.is_settled(now))
    return Verdict{State::waiting,
                   "it has the marker, but lacks items that the last server had; waiting for them",
                   candidate.settled_at()};

  const Lockstep::Comparison comparison = candidate.comparison();
  const bool may_be_behind = is_newer ? comparison.trailing > 0 : !comparison.only_leads();
  if (!may_be_behind || candidate.clock().has_reached(policy_->quiet_period, now)) return std::nullopt;
  return Verdict{State::waiting, "it may not have had the last changes; waiting for it to catch up",
                 policy_->quiet_period};
}

/// What is gone should go in the same commit as what replaces it, so the commit waits for the answers. But
/// not for long, because what has no answer is only kept, and is asked about again.
Judgement Gate::audit(Judgement confirmed, const Candidate& candidate, TimePoint now) const {
  if (!policy_->asks_the_truth || candidate.missing() == 0 || candidate.is_followed() ||
      candidate.marker().marker() || candidate.has_kept_up())
    return confirmed;

  const Duration patience = candidate.settled_at().value_or(Duration{}) + policy_->quiet_period;
  const Audit& answers = candidate.audit();
  if (!answers.is_over() && !answers.has_failed() && !candidate.clock().has_reached(patience, now)) {
    return {{State::waiting, "it has settled; asking the source of truth which items are gone", patience},
            {.need = Need::each_item}};
  }
  confirmed.findings.deletes_only_what_is_gone = true;
  return confirmed;
}

/// For a wait that no clock ends.
Verdict Gate::waiting_for(std::string_view remedy, std::string reason) const {
  if (!policy_->is_single_fetch) reason.append("; ").append(remedy).append(" or a release ends the wait");
  return {.state = State::waiting, .reason = std::move(reason), .releasable = true};
}

Judgement Gate::hold(Judgement confirmed, const Candidate& candidate, Witnesses witnesses,
                     TimePoint now) const {
  Findings& findings = confirmed.findings;
  const bool empties = empties_the_graph(candidate);
  findings.is_mass_delete = empties || is_too_many(candidate.missing(), candidate.visible_items(), now);
  const auto held_for = [&](std::string_view remedies, std::optional<Duration> ends_at = {}) {
    return Judgement{
        {State::held, fmt::format("{}; waiting for {}", describe_mass_delete(candidate, now), remedies),
         ends_at, true},
        findings};
  };

  if (empties) return held_for("a refill or a release, because only a bare root is left");
  if (!findings.is_mass_delete) {
    // A refill that has brought the share under the limit is not thereby complete.
    if ((!holding_since_ && !candidate.has_own_hold()) || candidate.is_settled(now)) return confirmed;
    return held_for("the server to settle, or a release", candidate.settled_at());
  }
  if (!candidate.marker().marker()) return held_for("a refill or a release");

  const auto agrees = [&](const Candidate* other) {
    return is_trusted_witness(*other, now) && other->stage().misses_the_same(candidate.stage());
  };
  if (is_trusted_witness(candidate, now) && std::ranges::any_of(witnesses, agrees)) return confirmed;
  findings.awaits_hold_time = true;
  const Duration ends_at =
      std::max(candidate.held_since(now), candidate.settling().last_return()) + policy_->hold_time;
  if (candidate.clock().has_reached(ends_at, now)) return confirmed;
  return held_for("a refill, a second server that agrees, the hold time or a release", ends_at);
}

/// The window stands still during a hold, or its own passing would end the hold.
std::size_t Gate::recent_deletes(TimePoint now) const {
  return recent_deletes_.count_at(holding_since_.value_or(now));
}

/// Together with the deletes of the window, and of the items that there were before those.
bool Gate::is_too_many(std::size_t deletes, std::size_t items, TimePoint now) const {
  if (deletes == 0) return false;
  const std::size_t recent = recent_deletes(now);
  return policy_->is_too_many(deletes + recent, items + recent);
}

std::string Gate::describe_mass_delete(const Candidate& candidate, TimePoint now) const {
  std::string text = fmt::format("mass delete: it would delete {} of {} items", candidate.missing(),
                                 candidate.visible_items());
  if (const std::size_t recent = recent_deletes(now); recent > 0)
    text += fmt::format(", after {} within the delete window", recent);
  return text;
}

bool Gate::empties_the_graph(const Candidate& candidate) const {
  return !graph_is_bare_ && candidate.missing() > 0 && candidate.is_bare_root();
}

bool Gate::is_trusted_witness(const Candidate& candidate, TimePoint now) const {
  const std::optional<Marker> marker = candidate.marker().marker();
  return candidate.is_whole() && marker && !candidate.digest().fails() && may_accept(*marker) &&
         candidate.is_settled(now);
}

void Gate::resume(const std::optional<Position>& position, bool is_bare_root) {
  graph_is_bare_ = is_bare_root;
  if (position) floors_.move_to(*position);
}

void Gate::committed_without_details(const std::optional<Marker>& marker, bool is_bare_root) {
  floors_.lose_track();
  resume(marker && marker->generation ? std::optional{Position{*marker}} : std::nullopt, is_bare_root);
}

void Gate::committed(Candidate& candidate, const db::Difference& difference, bool was_released,
                     TimePoint now) {
  graph_is_bare_ = candidate.is_bare_root();

  // A mass delete that has been believed must not hold back the next small one.
  const std::size_t items_before = candidate.stage().size() - difference.added + difference.deleted;
  if (is_too_many(difference.deleted, items_before, now)) {
    recent_deletes_.clear();
  } else if (policy_->holds_are_on()) {
    recent_deletes_.add(difference.deleted, now);
  }
  holding_since_.reset();

  std::optional<Position> position = candidate.take_position();
  if (was_released && position) floors_.forget(position->marker.database);
  if (was_released) candidate.digest().tolerate();
  if (was_released && !position) candidate.confirm_without_marker(false);
  if (position && position->marker.generation) {
    floors_.move_to(std::move(*position));
  } else if (!difference.empty()) {
    floors_.lose_track();
  }
}

}  // namespace ifmap_v1::sync
