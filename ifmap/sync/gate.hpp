#pragma once

#include <span>
#include <string>

#include "ifmap/status.hpp"
#include "ifmap/sync/candidate.hpp"
#include "ifmap/sync/floors.hpp"
#include "ifmap/sync/recent_deletes.hpp"

namespace ifmap_v1::sync {

struct Verdict {
  State state = State::waiting;  ///< `synced` means that the gate is open.
  std::string reason;
  /// When the verdict will change by itself, as a reading of the candidate's clock.
  std::optional<Duration> ends_at = {};
  bool releasable = false;
};

/// Decides whether a stage may become the graph: it must be confirmed, not behind and not held. It keeps what
/// outlives sessions, which is the generation floors and the hold.
class Gate {
 public:
  explicit Gate(const Policy& policy) : policy_{&policy}, recent_deletes_{policy.delete_window} {}

  /// `candidate` must be whole. `witnesses` are all the others. Judging may begin a hold.
  Verdict judge(Candidate& candidate, std::span<const Candidate* const> witnesses, TimePoint now);

  /// The operator has released the candidate: the gate is open for it, whatever it was waiting for.
  [[nodiscard]] Verdict release(const Candidate& candidate) const;

  /// Call it after every commit, also one that changed nothing.
  void committed(Candidate& candidate, const db::Difference& difference, bool was_released, TimePoint now);

  /// The graph has been filled from a cache, and is protected as if it had been committed.
  void resume(const std::optional<Position>& position, bool is_bare_root);
  [[nodiscard]] const Floors& floors() const { return floors_; }

  /// Whether a server with this marker is worth a session.
  [[nodiscard]] bool may_accept(const Marker& marker) const { return !floors_.is_below(marker); }

 private:
  [[nodiscard]] Verdict confirm(Candidate& candidate, std::span<const Candidate* const> witnesses,
                                TimePoint now) const;
  [[nodiscard]] std::optional<Verdict> hold(Candidate& candidate, std::span<const Candidate* const> witnesses,
                                            TimePoint now);
  [[nodiscard]] Verdict waiting_for(std::string_view remedy, std::string reason) const;
  [[nodiscard]] bool is_too_many(std::size_t deletes, std::size_t items) const;
  [[nodiscard]] std::string describe_mass_delete(const Candidate& candidate) const;
  [[nodiscard]] bool empties_the_graph(const Candidate& candidate) const;
  [[nodiscard]] bool is_trusted_witness(const Candidate& candidate, TimePoint now) const;

  const Policy* policy_;
  Floors floors_;
  RecentDeletes recent_deletes_;
  bool is_holding_ = false;
  bool graph_is_bare_ = true;
};

}  // namespace ifmap_v1::sync
