#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "base/time.hpp"
#include "db/internal/pinned.hpp"
#include "ifmap/sync/evidence/discrepancy.hpp"
#include "ifmap/sync/question.hpp"

namespace ifmap_v1::sync {

/// The lasting discrepancies that one server shares with the graph.
struct Staleness {
  std::vector<db::Trait> items;
  std::vector<db::Item> examples;
  TimePoint since;  ///< When the graph was last known to have none of them.
};

/// What the comparisons of the whole graph with the source of truth have found. It belongs to the graph, so
/// no change of server forgets it.
///
/// A healthy publisher is a little late, and so may the source of truth be. So a discrepancy is only a
/// suspect until it has lasted a quiet period. Say that a publisher dies at 0 s, and an ACL is edited at 10
/// s. The sweep at 50 s finds it. Second looks at 61, 72, 84 and 95 s find it again, and the graph is then
/// stale.
class Sweep {
 public:
  explicit Sweep(Duration quiet_period) : quiet_period_{quiet_period} {}

  /// A server has been compared at a start.
  void on_start_compared(TimePoint asked_at) { compared_at_ = asked_at; }
  void on_compared(SourceOfTruth::Comparison comparison, TimePoint asked_at, TimePoint now);
  /// Nothing unless there are suspects. Once the graph is stale, the sweeps will do for the rest.
  [[nodiscard]] Deadline second_look_due() const;
  Batch take_second_look(TimePoint now);
  void on_second_look(std::span<const Currency> answers);
  /// The source has had this item after all, so the source of truth may only be late to hear of the delete.
  void on_live_delete(const db::Item& item);
  /// Drops what the graph has no longer, and what an operator has accepted.
  void observe(const db::Pinned& graph, const std::set<db::Trait>& excused);

  [[nodiscard]] bool has_findings() const { return !findings_.empty(); }
  [[nodiscard]] std::optional<TimePoint> compared_at() const { return compared_at_; }
  /// Nothing if its server shares none of them. What it has in their place is taken, or is a dispute.
  [[nodiscard]] std::optional<Staleness> staleness_of(const db::SyncStage& stage) const;

 private:
  struct Finding {
    Discrepancy discrepancy;
    TimePoint agreed_at;
    TimePoint found_at;
    int later_looks = 0;
    bool has_lasted = false;
  };

  [[nodiscard]] bool is_stale() const;
  void on_found_again(Finding& finding, bool is_already_stale, TimePoint asked_at) const;

  Duration quiet_period_;
  std::map<db::Trait, Finding> findings_;
  std::optional<TimePoint> compared_at_;
  TimePoint looked_at_;
  std::vector<db::Trait> in_the_second_look_;
};

}  // namespace ifmap_v1::sync
