#pragma once

#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "base/time.hpp"
#include "ifmap/sync/evidence/discrepancy.hpp"
#include "ifmap/sync/question.hpp"

namespace ifmap_v1::sync {

/// Whether a server is whole and current at a start, by the word of the source of truth.
///
/// That is first asked which objects the server lacks, which is cheap enough to repeat during a refill. Once
/// none is lacking, everything is compared. Each discrepancy stands until the server sends something else for
/// that item. So changes that are made while a question is open delay the start only until they arrive.
/// Last it is asked about what the server has deleted meanwhile, which a first graph would lack without
/// dispute.
class InitialCheck {
 public:
  /// Notices the items that have arrived.
  void observe(const db::SyncStage& stage);
  /// While there is no graph.
  void on_live_delete(const db::Item& item);

  /// What the server lacks may be deleted before it arrives, so a question is repeated from time to time.
  [[nodiscard]] Deadline due() const;
  Question take_question(const db::SyncStage& stage, std::size_t excused, TimePoint now);
  [[nodiscard]] TimePoint asked_at() const { return asked_at_; }
  [[nodiscard]] bool is_asking() const { return is_asking_; }
  [[nodiscard]] bool is_comparing() const { return is_asking_ && has_had_every_object_; }
  /// One that leaves a doubt can object, but cannot clear the server.
  void on_answer(Reply reply, const std::set<db::Trait>& excused, TimePoint repeats_at, TimePoint now);
  /// An earlier objection stands.
  void on_failure();

  [[nodiscard]] bool has_cleared() const { return has_compared_all() && deleted_.empty() && !is_asking_; }
  [[nodiscard]] bool objects() const { return !open_.empty() || old_namesake_; }
  /// Whether the last answer has left nothing out.
  [[nodiscard]] bool knows_all() const { return knows_all_; }
  /// Of its last question.
  [[nodiscard]] bool has_failed() const { return has_failed_; }
  /// Until when its objection may be only to changes that are on their way.
  [[nodiscard]] Deadline may_be_in_flight_until() const;
  /// Null if there is none.
  [[nodiscard]] const Discrepancy* example() const { return open_.empty() ? nullptr : &open_.back(); }
  /// An object of the server's that has been made again since. The name cannot show when the new one arrives.
  [[nodiscard]] const std::optional<db::NodeId>& old_namesake() const { return old_namesake_; }
  /// As on_answer() takes those that are excused.
  [[nodiscard]] std::set<db::Trait> objections() const;

 private:
  [[nodiscard]] bool has_compared_all() const { return has_had_every_object_ && knows_all_ && !objects(); }
  SourceOfTruth::Comparison as_comparison(Reply reply);

  std::shared_ptr<const db::Graph> compared_;  ///< Until it has cleared the server.
  std::vector<db::Item> deleted_;              ///< Since that copy was made, and not asked about yet.
  Batch asked_deletes_;
  std::shared_ptr<const std::vector<db::NodeIdentity>> asked_nodes_;
  std::vector<Discrepancy> open_;
  std::optional<db::NodeId> old_namesake_;
  TimePoint asked_at_;
  TimePoint answered_at_;
  TimePoint repeats_at_;
  bool is_asking_ = false;
  bool has_had_every_object_ = false;  ///< From then on its questions are comparisons.
  bool knows_all_ = false;
  bool has_failed_ = false;
};

}  // namespace ifmap_v1::sync
