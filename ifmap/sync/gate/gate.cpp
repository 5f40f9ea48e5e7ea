#include "ifmap/sync/gate/gate.hpp"

#include <algorithm>
#include <array>

#include "base/invariant.hpp"

namespace ifmap_v1::sync {
namespace {

using db::Absence;
using Rivals = std::span<const Session* const>;

Proof of_all_revisions(Proof proof) {
  proof.of_smaller_bags = proof.of_earlier_states = proof.of_unverified = proof.is_conclusive = true;
  return proof;
}

Proof of_everything() {
  return of_all_revisions({{Absence::live, Absence::awaited, Absence::recent, Absence::exists,
                            Absence::unattached, Absence::unknown, Absence::gone, Absence::confirmed}});
}

Ruling taking(Verdict verdict, Proof proof = {}) { return {verdict, true, std::move(proof)}; }

/// Nothing once the session's clock has reached `until`.
std::optional<Blocked> wait(const Session& session, Doubt why, Duration until, TimePoint now) {
  return session.clock().has_reached(until, now) ? std::nullopt : std::optional{Blocked{why, until}};
}

/// A cache that has fallen behind does not show all that a server lacks.
bool is_like_a_first_graph(const Session& session) {
  return !session.baseline().has_graph() || session.baseline().may_be_behind();
}

// Whether anything may be taken from the server

/// An excuse outlasts its session only for a server that lacks nothing, since any other may have restarted.
bool may_be_excused(const Session& session) {
  return session.is_confirmed() || (!session.is_purged() && session.disputes().unexplained() == 0);
}

std::optional<Doubt> missing_marker(const Session& session) {
  using Standing = protocol::MarkerWatch::Standing;
  const Standing standing = session.marker_watch().standing();
  if (standing == Standing::withdrawn) return Doubt::withdrawn_marker;
  if (standing == Standing::unreadable) return Doubt::unreadable_marker;
  const bool is_excused =
      session.baseline().excuses().unmarked_server == session.server() && may_be_excused(session);
  if (standing == Standing::valid || !session.policy().expects_markers() || is_excused ||
      session.relayed_ground())
    return std::nullopt;
  return standing == Standing::outdated ? Doubt::outdated_marker : Doubt::no_marker;
}

std::optional<Doubt> reason_to_take_nothing(const Session& session) {
  if (const std::optional<Doubt> doubt = missing_marker(session)) return doubt;
  if (session.digest().fails()) return Doubt::digest_mismatch;
  const bool is_older_than_the_graph =
      session.is_a_cut_off_relay() && !session.is_source() &&
      session.relay()->current_at < session.baseline().last_change_not_by(session.server());
  if (is_older_than_the_graph) return Doubt::stale;
  return lag_of(session) ? std::optional{Doubt::behind} : std::nullopt;
}

bool is_too_deep(const Session& session) {
  return session.may_be_cut_off() && !(session.baseline().excuses().is_cut_off && may_be_excused(session));
}

// The source of truth

/// `has_a_witness` says that something else speaks for the graph, so that only an objection counts.
std::optional<Blocked> objection_to_the_start(const Session& session, bool has_a_witness) {
  const InitialCheck& check = session.initial_check();
  if (!session.policy().asks_the_truth || session.baseline().is_confirmed()) return std::nullopt;
  if (check.objects() || session.disputes().lacking(Absence::exists) > 0)
    return Blocked{Doubt::truth_objects};
  if (check.has_cleared() || (check.has_failed() && has_a_witness)) return std::nullopt;
  return Blocked{check.has_failed() ? Doubt::truth_silent : Doubt::asking};
}

Ruling by_the_truth(const Session& session, bool is_mass_delete, TimePoint now) {
  const Disputes& disputes = session.disputes();
  const Inquiry& inquiry = session.inquiry();
  Proof proof{{Absence::gone, Absence::confirmed}};
  // At a start, a question about deletes may have to wait for the listing of all objects.
  const bool is_believable =
      !is_mass_delete && disputes.lacking(Absence::exists) == 0 && session.baseline().is_confirmed();
  if (is_believable && now >= inquiry.patience().ends_at()) proof.of_deletes.push_back(Absence::live);
  proof.of_unverified = now >= session.value_inquiry().patience().ends_at();

  const bool awaits_values = disputes.unverified() > 0 && !proof.of_unverified;
  const bool awaits_deletes = disputes.lacking(Absence::awaited) > 0 && !inquiry.has_ended_a_round();
  if ((!session.is_confirmed() && (awaits_deletes || awaits_values)) ||
      (!session.is_source() && awaits_values))
    return taking(Blocked{Doubt::asking}, proof);
  if (is_mass_delete) return taking(Blocked{Doubt::mass_delete}, proof);
  if (is_too_deep(session)) return taking(Blocked{Doubt::too_deep}, proof);
  if (const std::optional<Blocked> objection = objection_to_the_start(session, true))
    return taking(*objection, proof);
  if (session.staleness()) return taking(Blocked{Doubt::stale}, proof);
  const bool has_been_heard = inquiry.has_had_an_answer() || session.initial_check().has_cleared();
  const bool lacks_something = disputes.unproven_deletes() > disputes.lacking(Absence::live);
  return taking(Open{has_been_heard && !lacks_something ? Ground::truth : Ground::graph}, proof);
}

// A relay

/// Its graph has been through a gate like this one. What is left to doubt is whether it is further on than
/// the server that the graph has followed, and whether it has only just started, on a half-filled server.
Ruling by_the_relay(const Session& session, const RelayWord& relay, bool is_mass_delete) {
  const Disputes& disputes = session.disputes();
  const Open open{relay.ground.value()};
  Proof proof;
  if (!is_mass_delete) proof.of_deletes.push_back(Absence::live);
  if (!is_mass_delete && disputes.open_after({}) == 0) return taking(open, proof);

  const TimePoint surely_has_all_until = relay.current_at - session.policy().time_to_notice_staleness();
  const bool has_a_generation = session.marker() && session.marker()->generation;
  if (!has_a_generation && surely_has_all_until < session.baseline().last_change_not_by(session.server()))
    return taking(Blocked{Doubt::trailing}, proof);
  // Without an answer from its source of truth it would not notice at all.
  if (relay.ground == Ground::graph && !session.is_confirmed())
    return taking(Blocked{Doubt::trailing}, proof);
  if (session.is_confirmed() || relay.has_proof()) return taking(open, of_everything());

  if (is_mass_delete) return taking(Blocked{Doubt::mass_delete}, proof);
  const bool is_ahead = session.baseline().is_above_floor(session.marker());
  if (disputes.earlier_states() > 0 && !is_ahead) return taking(Blocked{Doubt::earlier_state}, proof);
  return taking(open, of_everything());
}

// Silence

/// With no graph to compare them with, only their sizes tell. Those of two whole servers differ a little.
bool has_more(const Session& one, const Session& other) {
  if (one.baseline().has_graph()) return one.disputes().unexplained() < other.disputes().unexplained();
  return one.stage().size() * 100 > other.stage().size() * 101;
}

/// Nothing once the server has settled.
std::optional<Blocked> wait_for_silence(const Session& session, Rivals rivals, TimePoint now) {
  // Silence is weak evidence that an item is gone, and another server that has it is strong evidence against.
  const auto lacks_less = [&](const Session* rival) {
    return rival->has_snapshot() && !rival->marker_watch().is_expected() && !rival->marker() &&
           !rival->is_bare_root() && !rival->is_confirmed() && rival->disputes().earlier_states() == 0 &&
           has_more(*rival, session);
  };
  if (std::ranges::any_of(rivals, lacks_less)) return Blocked{Doubt::better_server};

  const Policy& policy = session.policy();
  const Silence& silence = session.silence();
  if (is_like_a_first_graph(session)) {
    const std::optional<Blocked> growing = wait(session, Doubt::settling, silence.steady_at(policy), now);
    if (growing || !session.baseline().has_graph()) return growing;
  }
  // A slow server has not failed, and may be about to show that it has what this one lacks.
  if (std::ranges::any_of(rivals, &Session::is_slow))
    return wait(session, Doubt::slow_server, silence.last_return() + policy.refill_period, now);
  return wait(session, Doubt::settling, silence.given_up_at(policy), now);
}

// A marker without a digest, or else silence

Ground ground_without_the_truth(const Session& session) {
  if (session.marker()) return Ground::marker;
  return session.policy().expects_markers() ? Ground::release : Ground::quiet;
}

/// For a server that has the marker, and a user who has said how long it must insist on its deletes.
std::optional<Duration> end_of_hold_time(const Session& session, TimePoint now) {
  if (!session.policy().hold_time || !session.marker()) return std::nullopt;
  return std::max(session.doubted_since(now), session.silence().last_return()) + *session.policy().hold_time;
}

Ruling by_marker_or_silence(const Session& session, Rivals rivals, bool is_mass_delete, TimePoint now) {
  const Disputes& disputes = session.disputes();
  const bool is_quiet = session.policy().end_of_rib == EndOfRib::quiet;
  const Open open{ground_without_the_truth(session)};
  Proof proof;
  if (!is_mass_delete) proof.of_deletes.push_back(Absence::live);
  proof.of_earlier_states = session.marker_vouches() && session.baseline().is_above_floor(session.marker());
  if (is_too_deep(session)) return taking(Blocked{Doubt::too_deep}, proof);
  if (!is_mass_delete && disputes.unexplained() == 0) return taking(open, proof);

  // A server that is in the past may never have had what it lacks.
  if (!proof.of_earlier_states && disputes.earlier_states() > 0)
    return taking(Blocked{is_mass_delete ? Doubt::mass_delete : Doubt::earlier_state}, proof);

  const std::optional<Duration> hold_ends = end_of_hold_time(session, now);
  if (hold_ends && session.clock().has_reached(*hold_ends, now))
    return taking(open,
                  {{Absence::live, Absence::awaited, Absence::recent}, true, proof.of_earlier_states, true});

  const std::optional<Blocked> unsettled = is_quiet ? wait_for_silence(session, rivals, now) : std::nullopt;
  if (is_mass_delete) {
    // That is how every refill begins, so it is not called a hold until the server seems to mean it.
    const bool may_be_a_refill =
        unsettled && unsettled->until && !session.marker() && !session.is_confirmed();
    return taking(may_be_a_refill ? *unsettled : Blocked{Doubt::mass_delete, hold_ends}, proof);
  }
  if (unsettled && !session.marker_vouches()) return taking(*unsettled, proof);

  const Blocked unproven{session.marker() ? Doubt::early_marker : Doubt::no_marker, hold_ends};
  if (!is_quiet && !session.marker_vouches()) return taking(unproven, proof);
  proof.of_deletes.push_back(Absence::awaited);
  proof.of_smaller_bags = true;
  if (disputes.lacking(Absence::recent) == 0) return taking(open, proof);
  return taking(is_quiet ? Blocked{Doubt::settling} : unproven, proof);
}

// The order of the witnesses

/// A session that has been beside a source gets a moment to catch up with it. It may be all that is left, so
/// that wait ends by itself.
Ruling believing_everything(const Session& session, TimePoint now) {
  const bool trails = session.has_been_beside_a_source() &&
                      session.disputes().open_after({}) + session.disputes().replays() > 0;
  const std::optional<Blocked> blocked =
      trails ? wait(session, Doubt::trailing, session.policy().quiet_period, now) : std::nullopt;
  return blocked ? Ruling{*blocked} : taking(Open{Ground::none}, of_everything());
}

Ruling first_graph(const Session& session, Rivals rivals, TimePoint now) {
  if (session.is_bare_root()) return {Blocked{Doubt::bare_root}};
  if (is_too_deep(session)) return {Blocked{Doubt::too_deep}};
  if (session.policy().asks_the_truth) {
    const std::optional<Blocked> objection = objection_to_the_start(session, false);
    return objection ? Ruling{*objection} : taking(Open{Ground::truth});
  }
  if (const std::optional<Ground> ground = session.relayed_ground()) return taking(Open{*ground});
  const std::optional<Blocked> unsettled =
      session.marker() ? std::nullopt : wait_for_silence(session, rivals, now);
  return unsettled ? Ruling{*unsettled} : taking(Open{ground_without_the_truth(session)});
}

Ruling against_the_graph(const Session& session, Rivals rivals, bool is_mass_delete, TimePoint now) {
  if (session.policy().asks_the_truth) return by_the_truth(session, is_mass_delete, now);
  if (session.relayed_ground()) return by_the_relay(session, *session.relay(), is_mass_delete);
  return by_marker_or_silence(session, rivals, is_mass_delete, now);
}

Ruling weigh(const Session& session, Rivals rivals, bool is_mass_delete, TimePoint now) {
  if (session.policy().end_of_rib == EndOfRib::none) return believing_everything(session, now);
  if (const std::optional<Doubt> doubt = reason_to_take_nothing(session)) return {Blocked{*doubt}};
  // A difference from the digest that an operator has accepted does not outrank the source of truth.
  const bool is_only_excused =
      session.policy().asks_the_truth && session.digest().tolerated() != db::Digest{};
  if (session.digest().is_met() && !is_only_excused) {
    // The digest shows that the server is whole, and not that it is current.
    const std::optional<Blocked> objection = objection_to_the_start(session, true);
    if (objection) return {*objection};
    return taking(session.staleness() ? Verdict{Blocked{Doubt::stale}} : Open{Ground::digest},
                  of_everything());
  }
  if (!session.baseline().has_graph()) return first_graph(session, rivals, now);
  Ruling ruling = against_the_graph(session, rivals, is_mass_delete, now);
  if (is_open(ruling.verdict) && session.baseline().may_be_behind()) {
    const Ruling as_a_first = first_graph(session, rivals, now);
    if (!is_open(as_a_first.verdict)) ruling.verdict = as_a_first.verdict;
  }
  return ruling;
}

/// What a release would settle: everything but the deletes that the source of truth contradicts, or might.
Proof of_a_release(const Session& session) {
  const Disputes& disputes = session.disputes();
  const bool may_object = session.policy().asks_the_truth &&
                          (disputes.lacking(Absence::exists) > 0 || !session.inquiry().has_failed());
  if (!may_object) return of_everything();
  return of_all_revisions({{Absence::unattached, Absence::unknown, Absence::gone, Absence::confirmed}});
}

/// Not a wait that ends by itself, unless the changes of a working source may prolong it. Nor a wait for the
/// source of truth, if the release would have to leave its items alone.
bool is_releasable(const Session& session, const Ruling& ruling) {
  const auto* blocked = std::get_if<Blocked>(&ruling.verdict);
  if (blocked == nullptr || (ruling.lets_changes_flow && session.policy().asks_the_truth)) {
    const Disputes& disputes = session.disputes();
    constexpr std::array excusable{Doubt::truth_objects, Doubt::too_deep, Doubt::stale};
    return (blocked != nullptr && std::ranges::count(excusable, blocked->why) > 0) ||
           disputes.open_after(of_a_release(session)) < disputes.open_after(ruling.proof) ||
           disputes.lacking(Absence::unattached) > 0;
  }
  return !blocked->until || blocked->why == Doubt::mass_delete || blocked->why == Doubt::early_marker ||
         session.has_been_beside_a_source();
}

}  // namespace

std::optional<Lag> lag_of(const Session& session) {
  const std::optional<Marker> marker = session.marker();
  const Position* floor = marker ? session.baseline().floor_for(*marker) : nullptr;
  if (floor == nullptr || is_ahead(marker, floor->marker)) return std::nullopt;
  if (!marker->generation) return Lag::no_generation;
  if (marker->generation < floor->marker.generation) return Lag::older_generation;
  const bool has_the_last_served_graph =
      session.baseline().may_be_behind() && marker->digest && marker == floor->marker;
  if (session.is_source() || has_the_last_served_graph) return std::nullopt;

  // The digest has shown that the graph is exactly this generation, so any difference is suspect.
  if (floor->marker.digest && !session.stage().difference().empty()) return Lag::other_contents;
  const bool is_same_server = session.server() == floor->server;
  if (is_same_server && floor->marked_at && floor->marked_at == session.marker_watch().marked_at())
    return std::nullopt;
  // What another server had before this marker, and the graph has not, must have been deleted after it.
  const bool may_undo_a_delete =
      floor->changes.knowledge() == ChangesSinceMarker::Knowledge::all_but_deletes && !is_same_server &&
      session.brings_older_items();
  return may_undo_a_delete || floor->changes.may_be_undone_by(session.stage())
             ? std::optional{Lag::undoes_changes}
             : std::nullopt;
}

Ruling judge(const Session& session, std::span<const Session* const> rivals, TimePoint now) {
  invariant(session.is_whole(), "only whole replies are judged");
  const bool is_mass_delete = session.baseline().is_mass_delete(session, now);
  Ruling ruling = weigh(session, rivals, is_mass_delete, now);
  const bool takes_any_start =
      session.policy().end_of_rib == EndOfRib::none && !session.baseline().is_confirmed();
  if (session.is_a_cut_off_relay() && is_open(ruling.verdict) && !takes_any_start)
    ruling.verdict = Blocked{Doubt::stale};
  ruling.is_mass_delete = is_mass_delete;
  ruling.is_releasable = is_releasable(session, ruling);
  return ruling;
}

Ruling release(const Session& session, const Ruling& ruling) {
  Proof proof = of_a_release(session);
  proof.is_a_release = true;
  return {Open{Ground::release}, true, proof, ruling.is_mass_delete};
}

}  // namespace ifmap_v1::sync
