#pragma once

#include <span>
#include <string>

#include "ifmap/src/sync/candidate.hpp"
#include "ifmap/src/sync/floors.hpp"
#include "ifmap/status.hpp"

namespace ifmap::sync {

struct Verdict {
  State state = State::waiting;  ///< `synced` means that the gate is open.
  std::string reason;
  Deadline until = {};  ///< When the verdict will change by itself.
  bool releasable = false;
};

/// Decides whether a stage may become the graph: it must be confirmed, not behind and not held. It keeps what
/// outlives sessions, which is the generation floors and the hold.
class Gate {
 public:
  explicit Gate(const Policy& policy) : policy_{&policy} {}

  /// `candidate` must be whole. `witnesses` are the whole candidates of other servers. Judging may begin a
  /// hold.
  Verdict judge(Candidate& candidate, std::span<const Candidate* const> witnesses, TimePoint now);

  /// Call it after every commit, also one that changed nothing or that a release let through.
  void committed(Candidate& candidate);

  /// The graph has been filled from a cache, and is protected as if it had been committed.
  void resume(const std::optional<Marker>& marker, bool is_bare_root);

  /// Whether a server with this marker is worth a session.
  [[nodiscard]] bool may_accept(const Marker& marker) const { return !floors_.is_below(marker); }

 private:
  [[nodiscard]] Verdict confirm(Candidate& candidate, std::span<const Candidate* const> witnesses,
                                TimePoint now) const;
  [[nodiscard]] std::optional<Verdict> hold(const Candidate& candidate,
                                            std::span<const Candidate* const> witnesses, TimePoint now);
  [[nodiscard]] bool empties_the_graph(const Candidate& candidate) const;
  [[nodiscard]] bool is_trusted_witness(const Candidate& candidate, TimePoint now) const;

  const Policy* policy_;
  Floors floors_;
  std::optional<TimePoint> held_since_;
  bool graph_is_bare_ = true;
};

}  // namespace ifmap::sync
