#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ifmap/sync/schedule/generation_lead.hpp"
#include "ifmap/sync/session/session.hpp"

namespace ifmap_v1::sync {

/// What is known of one standby, from its appointment on: whether it could take over, and who is ahead.
class StandbyWatch {
 public:
  void look_at(const Session& standby, const Session& source, TimePoint now);

  /// Whether it would take over with no dispute that the source does not have too.
  [[nodiscard]] bool is_ready() const { return obstacle_.empty(); }
  /// Why not.
  [[nodiscard]] const std::string& obstacle() const { return obstacle_; }
  /// Since when it has been of no use. One that keeps up, a moment late, is of use.
  [[nodiscard]] std::optional<TimePoint> unfit_since() const { return unfit_since_; }
  [[nodiscard]] std::optional<TimePoint> has_newer_generation_since() const { return lead_.since(); }
  /// How many items have differed from the graph for some seconds.
  [[nodiscard]] std::size_t lasting_differences() const { return lasting_differences_; }
  /// When that number may change, if nothing more is written.
  [[nodiscard]] Deadline next_count() const { return next_count_; }

 private:
  /// Returns whether it is of use.
  bool compare(const Session& standby, const Session& source, TimePoint now);
  void count_lasting_differences(const Session& standby, std::size_t excused, TimePoint now);

  std::string obstacle_ = "connecting";
  std::optional<TimePoint> unfit_since_;
  GenerationLead lead_;
  GenerationLead lag_;
  std::vector<db::Trait> differences_;  ///< At the last count, and sorted.
  std::size_t lasting_differences_ = 0;
  Deadline next_count_;
};

}  // namespace ifmap_v1::sync
