#pragma once

#include <optional>
#include <string>

#include "ifmap/sync/gate.hpp"
#include "ifmap/sync/generation_lead.hpp"
#include "ifmap/sync/session.hpp"

namespace ifmap_v1::sync {

/// What is known of one standby, from its appointment on: whether it could take over, and who is ahead.
class StandbyWatch {
 public:
  /// `graph` is the marker that the graph was last committed under.
  void look_at(Session& standby, const Gate& gate, const std::optional<Marker>& graph, TimePoint now);

  /// Whether the gate would open for it at once.
  [[nodiscard]] bool is_ready() const { return obstacle_.empty(); }
  /// Why not.
  [[nodiscard]] const std::string& obstacle() const { return obstacle_; }
  /// Since when it has been of no use. One that keeps up, a moment late, is of use.
  [[nodiscard]] std::optional<TimePoint> unfit_since() const { return unfit_since_; }
  [[nodiscard]] std::optional<TimePoint> has_newer_generation_since() const { return lead_.since(); }
  [[nodiscard]] const Lockstep::Comparison& comparison() const { return comparison_; }
  [[nodiscard]] std::size_t lasting_differences() const { return lasting_differences_; }
  /// When that number will change, if nothing more is written.
  [[nodiscard]] Deadline changes_at() const { return changes_at_; }

 private:
  void compare(Candidate& candidate, const Gate& gate, const std::optional<Marker>& graph, TimePoint now);
  [[nodiscard]] bool only_trails(const Candidate& candidate, const Gate& gate, TimePoint now) const;

  std::string obstacle_ = "connecting";
  std::optional<TimePoint> unfit_since_;
  GenerationLead lead_;
  GenerationLead lag_;
  Lockstep::Comparison comparison_;
  std::size_t lasting_differences_ = 0;
  Deadline changes_at_;
};

}  // namespace ifmap_v1::sync
