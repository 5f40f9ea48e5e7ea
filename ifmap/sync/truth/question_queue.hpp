#pragma once

#include <optional>
#include <string>

#include "base/backoff.hpp"
#include "ifmap/sync/actions.hpp"
#include "ifmap/sync/policy.hpp"

namespace ifmap_v1::sync {

/// Paces one kind of question to the source of truth. Each stops Contrail's API server, and all clients lose
/// a server at the same moment. So it has one open at a time, begins after a random delay, and leaves a pause
/// after each.
class QuestionQueue {
 public:
  struct Open {
    SessionId id;
    std::optional<SessionId> session;  ///< That it is about.
    TimePoint asked_at;
    std::string text;  ///< For people.
  };

  QuestionQueue(const Policy& policy, Actions& actions, Random::result_type seed);

  /// For a question that is due. If it has to wait, that sets the timer.
  bool has_its_turn(TimePoint now);
  /// No question is due, so the next one begins with a random delay.
  void rest() { first_at_.reset(); }
  void ask(Ask action, std::optional<SessionId> session, std::string text, TimePoint now);
  [[nodiscard]] bool awaits(SessionId id) const { return open_ && open_->id == id; }
  /// Ends the open question. `doubt` says why a reply has left something open.
  Open close(const Result<Reply>& reply, const std::string& doubt, TimePoint now);
  /// Its reply, if one still comes, is ignored.
  void abandon() { open_.reset(); }

  void back_off(TimePoint now) { not_before_ = now + delays_.next(random_); }
  void reset_backoff() { delays_.reset(); }
  /// The source of truth answers probes again.
  void on_recovery();
  void forget_problem() { problem_.clear(); }

  [[nodiscard]] Random& random() { return random_; }
  [[nodiscard]] const std::optional<Open>& open() const { return open_; }
  /// Of the last question, for people. Empty if its answer was clear.
  [[nodiscard]] const std::string& problem() const { return problem_; }
  /// Of the last question, if it got no answer.
  [[nodiscard]] const std::optional<Error>& failure() const { return failure_; }
  [[nodiscard]] std::optional<TimePoint> last_asked() const { return last_asked_; }
  [[nodiscard]] std::uint64_t questions() const { return questions_; }
  [[nodiscard]] std::uint64_t problems() const { return problems_; }

 private:
  Duration longest_first_delay_;
  Actions* actions_;
  Random random_;
  Backoff delays_;

  std::optional<Open> open_;
  Deadline first_at_;
  TimePoint not_before_;

  std::string problem_;
  std::optional<Error> failure_;
  std::optional<TimePoint> last_asked_;
  std::uint64_t questions_ = 0;
  std::uint64_t problems_ = 0;
};

std::string no_answer(const Error& error);

}  // namespace ifmap_v1::sync
