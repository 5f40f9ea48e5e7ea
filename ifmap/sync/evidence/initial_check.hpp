#pragma once

#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "base/time.hpp"
#include "db/internal/sync_stage.hpp"

namespace ifmap_v1::sync {

/// Whether a server is whole at a start, by the word of the source of truth. That names what the server
/// lacks, and the server is cleared once it has sent those items. So objects that are made while the question
/// is open delay it only until they arrive.
class InitialCheck {
 public:
  using Nodes = std::shared_ptr<const std::vector<db::NodeIdentity>>;

  /// An answer with this many items may have left others out.
  static constexpr std::size_t most_lacking = 1000;

  /// Notices the items that have arrived.
  void observe(const db::SyncStage& stage);

  /// What the server lacks may be deleted before it arrives, so a question is repeated from time to time.
  [[nodiscard]] Deadline due() const;
  Nodes take_question(const db::SyncStage& stage, TimePoint now);
  [[nodiscard]] TimePoint asked_at() const { return asked_at_; }
  [[nodiscard]] bool is_asking() const { return asked_ != nullptr; }
  void on_answer(std::vector<db::Item> lacking, const std::set<db::Trait>& excused, TimePoint repeats_at);
  /// An earlier objection stands.
  void on_failure();

  [[nodiscard]] bool has_cleared() const { return knows_all_ && !objects(); }
  [[nodiscard]] bool objects() const { return !lacking_.empty() || old_namesake_; }
  /// Whether it has asked, and has never had an answer.
  [[nodiscard]] bool has_failed() const { return has_failed_; }
  /// One of the items that the server lacks, if any.
  [[nodiscard]] const db::Item* example() const { return lacking_.empty() ? nullptr : &lacking_.back(); }
  /// An object of the server's that has been made again since. The name cannot show when the new one arrives.
  [[nodiscard]] const std::optional<db::NodeId>& old_namesake() const { return old_namesake_; }
  /// As on_answer() takes those that are excused.
  [[nodiscard]] std::set<db::Trait> lacking() const;

 private:
  Nodes asked_;
  std::vector<db::Item> lacking_;
  std::optional<db::NodeId> old_namesake_;
  TimePoint asked_at_;
  TimePoint repeats_at_;
  bool knows_all_ = false;
  bool has_had_an_answer_ = false;
  bool has_failed_ = false;
};

}  // namespace ifmap_v1::sync
