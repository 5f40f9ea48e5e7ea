#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "db/internal/sync_stage.hpp"
#include "ifmap/source_of_truth.hpp"

namespace ifmap_v1::sync {

/// An object may be made again under its old name, so "gone" does not hold for long.
inline constexpr std::chrono::minutes answer_lifetime{1};

/// How much the gate needs to know from the source of truth.
enum class Need : std::uint8_t {
  nothing,
  yes_or_no,  ///< Whether the server lacks anything that it should have. One such item is the answer.
  each_item,
};

/// What the source of truth has said of the items that one server lacks.
///
/// It asks in rounds. Say that a server lacks 5,000 items. A sample of 100 is asked about, and 97 exist, so
/// the round ends there. Nothing more is asked until those 97 have come back, by when the server lacks only
/// 200. The next sample is all gone, and so are the 200: that clears the server.
class Audit {
 public:
  using Batch = std::shared_ptr<const std::vector<db::Item>>;
  struct Gone {
    db::Item item;
    TimePoint asked_at;
  };

  /// Another need begins another round, unless the server has been cleared.
  void set_need(Need need);
  /// Notices the items that have come back.
  void observe(const db::SyncStage& stage);
  void forget_old_answers(TimePoint now);

  [[nodiscard]] bool has_a_question() const;
  /// The stage must be whole. The batch is empty only if nothing is missing.
  Batch take_question(const db::SyncStage& stage, TimePoint now);
  [[nodiscard]] bool is_asking() const { return asked_ != nullptr; }
  void on_answer(const SourceOfTruth::Answer& answer);
  void on_failure(const std::string& problem);

  /// Whether all that the server lacked when the round began is gone or unattached.
  [[nodiscard]] bool has_cleared() const { return outcome_ == Outcome::cleared; }
  [[nodiscard]] bool has_failed() const { return outcome_ == Outcome::failed; }
  /// Whether it may be about to clear the server.
  [[nodiscard]] bool is_pending() const { return need_ == Need::yes_or_no && outcome_ == Outcome::none; }
  [[nodiscard]] bool has_ended_its_round() const {
    return !is_asking() && round_.unasked.empty() && !round_.is_a_sample;
  }
  /// Whether it is known of each item what can be known.
  [[nodiscard]] bool is_over() const;
  /// What stands against the server, as of the last round.
  [[nodiscard]] const std::string& objection() const { return objection_; }

  // Of the current round, or else the last.
  [[nodiscard]] const std::vector<Gone>& gone() const { return round_.gone; }
  [[nodiscard]] std::size_t not_gone() const { return round_.not_gone; }
  [[nodiscard]] std::size_t unattached() const { return round_.unattached; }
  [[nodiscard]] std::size_t unknown() const { return round_.unknown; }

 private:
  enum class Outcome : std::uint8_t { none, cleared, objected, failed };

  struct Round {
    std::vector<db::Item> unasked = {};
    bool is_a_sample = false;
    std::vector<Gone> gone = {};  ///< Oldest first.
    std::size_t not_gone = 0;
    std::size_t unattached = 0;
    std::size_t unknown = 0;
    std::string objection = {};
  };

  void end_round(Outcome outcome, std::string objection);

  Need need_ = Need::nothing;
  Round round_;
  Batch asked_;
  TimePoint asked_at_;
  std::vector<db::Item> awaited_;  ///< They exist, so there is no point in asking while any is missing.
  Outcome outcome_ = Outcome::none;
  std::string objection_;
};

/// Names an item in a reason.
std::string describe(const db::Item& item);

}  // namespace ifmap_v1::sync
