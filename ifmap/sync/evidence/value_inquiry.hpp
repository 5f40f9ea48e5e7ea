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
  /// With unverified values. Its changes are those and the replays.
  [[nodiscard]] Patience& patience() { return patience_; }
  [[nodiscard]] const Patience& patience() const { return patience_; }
  /// There are new earlier states.
  void on_new_disputes();
  void observe(const Disputes& disputes);

  /// Each is nothing if there is nothing to ask.
  [[nodiscard]] Deadline urgent_question_due(const Disputes& disputes) const;
  [[nodiscard]] Deadline round_due(const Disputes& disputes) const;
  /// Null if there has turned out to be nothing left.
  Batch take_question(const Disputes& disputes, TimePoint now, Random& random);
  [[nodiscard]] bool is_asking() const { return asked_ != nullptr; }
  [[nodiscard]] TimePoint asked_at() const { return asked_at_; }
  /// `heard_until` is as in Disputes::on_currency().
  void on_answers(std::span<const Currency> answers, Disputes& disputes, const History& history,
                  TimePoint heard_until, TimePoint now);
  void on_failure();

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
  bool has_cleared_a_value_ = false;

  /// The API is often busy just after a failover, and an ACL that goes back costs more than a new one that is
  /// late.
  Patience patience_{std::chrono::seconds{5}};
  std::optional<Place> urgent_walk_;

  std::optional<Place> round_;
  TimePoint repeats_at_;
  RoundPauses pauses_;
};

}  // namespace ifmap_v1::sync
