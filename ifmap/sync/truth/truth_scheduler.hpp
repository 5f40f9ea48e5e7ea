#pragma once

#include "ifmap/sync/truth/audit_scheduler.hpp"
#include "ifmap/sync/truth/dispute_scheduler.hpp"

namespace ifmap_v1::sync {

/// All that is asked of the source of truth, and how well that answers.
class TruthScheduler {
 public:
  TruthScheduler(const db::Graph& graph, const Policy& policy, const Baseline& baseline, Roster& roster,
                 Actions& actions, Random::result_type seed);

  void ask_when_due(TimePoint now);
  void on_reply(SessionId id, Result<Reply> reply, TimePoint now);
  /// The outcome of SourceOfTruth::probe(). It keeps the status true between questions.
  void on_probe(const Result<>& outcome);
  void on_graph_changed() { audits_.on_graph_changed(); }
  void on_entries_of_the_source(std::span<const Entry> entries) { audits_.on_entries_of_the_source(entries); }
  /// Their replies, if those still come, are ignored.
  void abandon_questions();

  [[nodiscard]] const Sweep& sweep() const { return audits_.sweep(); }
  /// Without what is kept.
  [[nodiscard]] TruthStatus status() const;
  /// Of the last question about a start, if it got no answer.
  [[nodiscard]] const std::optional<Error>& failure() const { return audits_.queue().failure(); }

 private:
  void note_problem();

  Actions* actions_;
  DisputeScheduler disputes_;
  AuditScheduler audits_;
  std::string probe_problem_;
  std::uint64_t failed_probes_ = 0;
  std::string problem_;  ///< The one that the status shows.
};

}  // namespace ifmap_v1::sync
