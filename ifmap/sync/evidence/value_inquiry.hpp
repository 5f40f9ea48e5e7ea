#pragma once

#include "ifmap/sync/evidence/inquiry.hpp"

namespace ifmap_v1::sync {

/// What to ask the source of truth about the values that one server would add or change, and when.
///
/// Say that a new snapshot has an ACL that differs from the graph's. It is withheld as unverified, and asked
/// about at once. If it is current, or if no answer comes within 5 s, the graph takes it. If it is outdated
/// it stays withheld, as an earlier state, and is asked about again in rounds with all others that are.
class ValueInquiry {
 public:
  /// There are new unverified values, or new replays.
  void on_urgent_values(TimePoint now);
  /// There are new earlier states.
  void on_new_disputes();
  void observe(const Disputes& disputes);

  [[nodiscard]] bool has_an_urgent_question(const Disputes& disputes) const;
  /// Nothing if there is nothing to ask.
  [[nodiscard]] Deadline due(const Disputes& disputes) const;
  /// Null if a round has turned out to be over.
  Batch take_question(const Disputes& disputes, TimePoint now, Random& random);
  [[nodiscard]] bool is_asking() const { return asked_ != nullptr; }
  [[nodiscard]] TimePoint asked_at() const { return asked_at_; }
  /// `heard_until` is as in Disputes::on_currency().
  void on_answers(std::span<const Currency> answers, Disputes& disputes, const History& history,
                  TimePoint heard_until, TimePoint now);
  void on_failure(TimePoint now);

  /// When the unverified values will have gone without an answer for long enough to be believed.
  [[nodiscard]] TimePoint believes_at() const { return believes_at_; }
  /// Whether it has called a value current, since forget_answers().
  [[nodiscard]] bool has_cleared_a_value() const { return has_cleared_a_value_; }
  void forget_answers() { has_cleared_a_value_ = false; }

 private:
  /// How far a walk through the withheld values has come.
  struct Place {
    std::size_t objection = 0;
    std::size_t item = 0;
  };

  /// Through the first `objections` of those that are asked about.
  static std::vector<db::Item> next_values(const Disputes& disputes, Place& place, std::size_t objections);

  Batch asked_;
  TimePoint asked_at_;
  bool has_unasked_values_ = false;
  bool has_cleared_a_value_ = false;
  TimePoint believes_at_;

  std::optional<Place> round_;
  TimePoint repeats_at_;
  RoundPauses pauses_;
};

}  // namespace ifmap_v1::sync
