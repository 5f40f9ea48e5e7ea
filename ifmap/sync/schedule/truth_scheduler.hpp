#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ifmap/sync/schedule/roster.hpp"

namespace ifmap_v1::sync {

/// Puts the sessions' questions to the source of truth, and hands them the answers. Each question stops
/// Contrail's API server, and all clients lose a server at the same moment. So it asks one at a time, after a
/// random delay, and leaves a pause after each. Only a question about live deletes goes out at once.
class TruthScheduler {
 public:
  TruthScheduler(const Policy& policy, Roster& roster, Actions& actions, Random::result_type seed);

  void ask_when_due(TimePoint now);
  void on_existence(SessionId id, Result<SourceOfTruth::Answer> answer, TimePoint now);
  void on_lacking(SessionId id, Result<std::vector<db::Item>> answer, TimePoint now);
  /// The outcome of SourceOfTruth::probe(). It keeps the status true between questions.
  void on_probe(const Result<>& outcome);
  /// Its answer, if one still comes, is ignored.
  void abandon_question();

  /// Without what is kept.
  [[nodiscard]] const TruthStatus& status() const { return status_; }
  /// Of the last question, if it got no answer.
  [[nodiscard]] const std::optional<Error>& failure() const { return failure_; }

 private:
  struct Question {
    SessionId id;
    SessionId session;
    std::size_t items = 0;
  };

  void ask(Session& session, bool is_about_the_start, TimePoint now);
  /// Ends the open question. Returns its session, or null if that has gone.
  Session* close_question(const std::optional<Error>& failure, const std::string& doubt, TimePoint now);
  void note_problem(const std::string& problem);
  void back_off(TimePoint now) { not_before_ = now + delays_.next(random_); }

  const Policy* policy_;
  Roster* roster_;
  Actions* actions_;
  Random random_;
  Backoff delays_;

  std::optional<Question> question_;
  TimePoint not_before_;
  Deadline due_;  ///< While a session has a question.
  std::optional<Error> failure_;
  bool has_a_probe_failed_ = false;
  TruthStatus status_;
};

}  // namespace ifmap_v1::sync
