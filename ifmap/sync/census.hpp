#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "ifmap/sync/audit.hpp"

namespace ifmap_v1::sync {

/// Whether a server is whole, when there is no graph yet to compare it with. The source of truth names what
/// the server lacks, and the server is cleared once it has sent that. So objects that are made while the
/// question is open delay it only until they arrive.
class Census {
 public:
  using Nodes = std::shared_ptr<const std::vector<db::NodeIdentity>>;

  /// An answer with this many items may have left others out.
  static constexpr std::size_t most_lacking = 1000;

  void set_need(Need need) { is_needed_ = need != Need::nothing; }
  /// Notices the items that have arrived.
  void observe(const db::SyncStage& stage);

  [[nodiscard]] bool has_a_question(TimePoint now) const;
  /// What the server lacks may be deleted before it arrives, so a question is repeated from time to time.
  [[nodiscard]] TimePoint repeats_at() const { return repeats_at_; }
  Nodes take_question(const db::SyncStage& stage);
  [[nodiscard]] bool is_asking() const { return asked_ != nullptr; }
  void on_answer(std::vector<db::Item> lacking, TimePoint repeats_at);
  void on_failure(const std::string& problem);

  [[nodiscard]] bool has_cleared() const { return knows_all_ && has_all_that_was_named(); }
  /// Whether it may be about to clear the server.
  [[nodiscard]] bool is_pending() const { return is_needed_ && objection_.empty(); }
  [[nodiscard]] const std::string& objection() const { return objection_; }

 private:
  [[nodiscard]] bool has_all_that_was_named() const { return lacking_.empty() && !has_an_old_namesake_; }

  Nodes asked_;
  std::vector<db::Item> lacking_;
  std::string objection_;
  TimePoint repeats_at_;
  bool is_needed_ = false;
  bool knows_all_ = false;
  /// It has an object that has been made again since. The name cannot show when the new one arrives.
  bool has_an_old_namesake_ = false;
};

}  // namespace ifmap_v1::sync
