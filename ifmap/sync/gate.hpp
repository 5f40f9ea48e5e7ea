#pragma once

#include <span>
#include <string>

#include "ifmap/sync/candidate.hpp"
#include "ifmap/sync/floors.hpp"
#include "ifmap/sync/recent_deletes.hpp"
#include "ifmap/sync/verdict.hpp"

namespace ifmap_v1::sync {

/// What the gate has seen on its way to a verdict, and what later verdicts depend on.
struct Findings {
  bool has_settled = false;  ///< With no marker.
  bool is_mass_delete = false;
  bool awaits_hold_time = false;
  bool is_cleared_by_the_truth = false;
  Need need = Need::nothing;  ///< Of the source of truth.
  bool deletes_only_what_is_gone = false;
};

struct Judgement {
  Verdict verdict;
  Findings findings = {};
};

/// Decides whether a stage may become the graph: it must be confirmed, not behind and not held. It keeps what
/// outlives sessions, which is the generation floors and the hold.
class Gate {
 public:
  explicit Gate(const Policy& policy) : policy_{&policy}, recent_deletes_{policy.delete_window} {}

  using Witnesses = std::span<const Candidate* const>;

  /// `candidate` must be whole. `witnesses` are all the others.
  [[nodiscard]] Judgement judge(const Candidate& candidate, Witnesses witnesses, TimePoint now) const;
  /// For a judgement that is acted on. It may begin a hold, which beside a working source is the candidate's
  /// alone.
  void remember(const Judgement& judgement, Candidate& candidate, bool is_beside_a_feed, TimePoint now);

  /// The operator has released the candidate: the gate is open for it, whatever it was waiting for.
  [[nodiscard]] Verdict release(const Candidate& candidate) const;

  /// Call it after every commit, also one that changed nothing.
  void committed(Candidate& candidate, const db::Difference& difference, bool was_released, TimePoint now);

  /// In place of committed(), if that has thrown.
  void committed_without_details(const std::optional<Marker>& marker, bool is_bare_root);

  /// The graph has been filled from a cache, and is protected as if it had been committed.
  void resume(const std::optional<Position>& position, bool is_bare_root);
  [[nodiscard]] const Floors& floors() const { return floors_; }

  /// Whether a server with this marker is worth a session.
  [[nodiscard]] bool may_accept(const Marker& marker) const { return !floors_.is_below(marker); }

 private:
  [[nodiscard]] Judgement confirm(const Candidate& candidate, Witnesses witnesses, TimePoint now) const;
  [[nodiscard]] Judgement confirm_by_truth(const Candidate& candidate, Witnesses witnesses,
                                           TimePoint now) const;
  [[nodiscard]] Judgement confirm_by_silence(const Candidate& candidate, Witnesses witnesses,
                                             TimePoint now) const;
  /// Only for one that has been beside a working source, and has not had all that the source has.
  [[nodiscard]] std::optional<Verdict> wait_to_catch_up(const Candidate& candidate, TimePoint now) const;
  /// For a candidate that `confirmed` would let through.
  [[nodiscard]] Judgement hold(Judgement confirmed, const Candidate& candidate, Witnesses witnesses,
                               TimePoint now) const;
  /// For a candidate that `confirmed` would let through, and that is not held.
  [[nodiscard]] Judgement audit(Judgement confirmed, const Candidate& candidate, TimePoint now) const;
  [[nodiscard]] Verdict waiting_for(std::string_view remedy, std::string reason) const;
  [[nodiscard]] std::size_t recent_deletes(TimePoint now) const;
  [[nodiscard]] bool is_too_many(std::size_t deletes, std::size_t items, TimePoint now) const;
  [[nodiscard]] std::string describe_mass_delete(const Candidate& candidate, TimePoint now) const;
  [[nodiscard]] bool empties_the_graph(const Candidate& candidate) const;
  [[nodiscard]] bool is_trusted_witness(const Candidate& candidate, TimePoint now) const;

  const Policy* policy_;
  Floors floors_;
  RecentDeletes recent_deletes_;
  std::optional<TimePoint> holding_since_;  ///< A hold lasts until a commit, whichever sessions come and go.
  bool graph_is_bare_ = true;
};

}  // namespace ifmap_v1::sync
