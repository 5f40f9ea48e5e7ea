#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/backoff.hpp"
#include "ifmap/sync/recent_writes.hpp"
#include "ifmap/sync/session.hpp"

namespace ifmap_v1::sync {

/// Puts the sessions' questions to the source of truth, and hands them the answers. Each question stops
/// Contrail's API server, and all clients lose a server at the same moment. So it asks one at a time, after a
/// random delay, and leaves a pause after each.
class Inquirer {
 public:
  Inquirer(const Policy& policy, Random::result_type seed);

  void ask_when_due(Sessions& sessions, TimePoint now, Agenda& agenda);
  void on_existence(SessionId id, Result<SourceOfTruth::Answer> answer, Sessions& sessions, TimePoint now,
                    Agenda& agenda);
  void on_lacking(SessionId id, Result<std::vector<db::Item>> answer, Sessions& sessions, TimePoint now,
                  Agenda& agenda);
  /// The outcome of SourceOfTruth::probe(). It decides nothing, and keeps the status true between questions.
  void on_probe(const Result<>& outcome, Agenda& agenda);
  /// Its answer, if one still comes, is ignored.
  void abandon_question();

  /// For a candidate that is about to be committed, and has chosen what it keeps.
  void before_commit(const Candidate& candidate, TimePoint now);
  void on_committed(const Candidate& source, TimePoint now, Agenda& agenda);

  [[nodiscard]] const TruthStatus& status() const { return status_; }
  /// Of the last question, if it got no answer.
  [[nodiscard]] const std::optional<Error>& failure() const { return failure_; }

 private:
  struct Question {
    SessionId id;
    SessionId session;
    /// For each item, whether the graph has had it for so short a time that "gone" may mean "not there yet".
    std::vector<bool> is_new = {};
  };

  [[nodiscard]] bool has_a_question(const Candidate& candidate, TimePoint now) const;
  void ask(Session& session, TimePoint now, Agenda& agenda);
  /// Ends the open question. Returns its candidate, or null if that has gone.
  Candidate* close_question(Sessions& sessions, TimePoint now);
  void note_problem(const std::string& problem, Agenda& agenda);
  void back_off(TimePoint now);
  TimePoint time_to_repeat(TimePoint now);
  void end_recheck(Candidate& source, TimePoint now);

  const Policy* policy_;
  Random random_;
  Backoff delays_;
  RecentWrites recent_writes_;

  std::optional<Question> question_;
  TimePoint not_before_;
  Deadline due_;          ///< While a session has a question.
  TimePoint recheck_at_;  ///< When the kept items are next asked about.
  std::optional<Error> failure_;
  bool has_a_probe_failed_ = false;
  TruthStatus status_;
};

}  // namespace ifmap_v1::sync
