#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/backoff.hpp"
#include "ifmap/sync/evidence/patience.hpp"
#include "ifmap/sync/question.hpp"
#include "ifmap/sync/session/disputes.hpp"

namespace ifmap_v1::sync {

/// An object may be made again under its old name, so "gone" does not hold for long.
inline constexpr std::chrono::minutes answer_lifetime{1};

/// How long until a costly question is repeated. It is under a minute.
inline Duration repeat_interval(Random& random) {
  return std::chrono::seconds{28} + up_to(std::chrono::seconds{28}, random);
}

/// Between the rounds of questions about the items that stay in dispute.
class RoundPauses {
 public:
  Duration next(std::size_t items, Random& random);
  void reset() { for_a_few_.reset(); }

 private:
  /// About a few items the source of truth may be only a moment late.
  Backoff for_a_few_{std::chrono::seconds{2}, std::chrono::seconds{36}};
};

/// What to ask the source of truth about the items that one server lacks, and when.
///
/// Live deletes are asked about first. The rest is gone through in rounds. Say that a server lacks 5,000
/// items. The first 100 are asked about, and 97 exist, so that round ends there. The next begins when half of
/// the items have come back, or after a pause. If none has come back by then, it goes through them all.
class Inquiry {
 public:
  /// With live deletes.
  [[nodiscard]] Patience& patience() { return patience_; }
  [[nodiscard]] const Patience& patience() const { return patience_; }
  /// There are items that nothing has been asked about.
  void on_new_disputes();
  /// Makes disputes again of the items whose "gone" has grown old.
  void forget_old_answers(Disputes& disputes, TimePoint now);

  /// Each is nothing if there is nothing to ask.
  [[nodiscard]] Deadline urgent_question_due(const Disputes& disputes) const;
  [[nodiscard]] Deadline round_due(const Disputes& disputes) const;
  Batch take_question(const Disputes& disputes, TimePoint now);
  [[nodiscard]] const Batch& open_question() const { return asked_; }
  [[nodiscard]] TimePoint asked_at() const { return asked_at_; }
  /// No answers stand for a failure. Returns whether it has ended a round in which there was none.
  bool on_answers(std::span<const Existence> answers, Disputes& disputes, TimePoint now, Random& random);

  [[nodiscard]] bool has_ended_a_round() const { return lacking_at_last_round_.has_value(); }
  /// About an item that was still lacking.
  [[nodiscard]] bool has_had_an_answer() const { return has_had_an_answer_; }
  /// Of its last question.
  [[nodiscard]] bool has_failed() const { return has_failed_; }

 private:
  struct Round {
    std::size_t place = 0;
    bool may_end_early = false;
    bool has_had_an_answer = false;
    bool has_had_a_failure = false;
  };

  /// Returns as on_answers() does.
  bool go_on_with_the_round(bool has_an_objection, const Disputes& disputes, TimePoint now, Random& random);

  Batch asked_;
  TimePoint asked_at_;
  bool asks_about_live_deletes_ = false;
  bool has_had_an_answer_ = false;
  bool has_failed_ = false;
  Deadline gone_expires_at_;
  Patience patience_{std::chrono::seconds{2}};

  std::optional<Round> round_;
  std::optional<std::size_t> lacking_at_last_round_;
  TimePoint repeats_at_;
  RoundPauses pauses_;
};

}  // namespace ifmap_v1::sync
