#pragma once

#include "ifmap/sync/evidence/sweep.hpp"
#include "ifmap/sync/schedule/roster.hpp"
#include "ifmap/sync/truth/question_queue.hpp"

namespace ifmap_v1::sync {

/// Asks the source of truth about everything: about each server until the start is confirmed, and from then
/// on about the graph, in sweeps. These questions take long, so they run beside those about disputes.
class AuditScheduler {
 public:
  AuditScheduler(const db::Graph& graph, const Policy& policy, const Baseline& baseline, Roster& roster,
                 Actions& actions, Random::result_type seed);

  void ask_when_due(TimePoint now);
  void on_reply(Result<Reply> reply, TimePoint now);
  void on_graph_changed();
  void on_entries_of_the_source(std::span<const Entry> entries);
  [[nodiscard]] const Sweep& sweep() const { return sweep_; }
  [[nodiscard]] QuestionQueue& queue() { return queue_; }
  [[nodiscard]] const QuestionQueue& queue() const { return queue_; }

 private:
  void check_the_start_when_due(TimePoint now);
  void sweep_when_due(TimePoint now);
  void on_start_checked(Session& session, Result<Reply> reply, TimePoint now);
  void plan_next_sweep(Duration last_took, TimePoint now);
  [[nodiscard]] Duration pause_after(Duration sweep_took) const;

  const db::Graph* graph_;
  const Policy* policy_;
  const Baseline* baseline_;
  Roster* roster_;
  Actions* actions_;
  QuestionQueue queue_;
  Sweep sweep_;
  TimePoint next_sweep_at_;
};

}  // namespace ifmap_v1::sync
