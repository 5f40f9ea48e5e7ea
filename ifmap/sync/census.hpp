#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/time.hpp"
#include "ifmap/sync/audit.hpp"

namespace ifmap_v1::sync {

/// Whether a server is whole, when there is no graph yet to compare it with. The source of truth names what
/// the server lacks, and the server is cleared once it has sent that. So objects that are made while the
/// question is open delay it only until they arrive.
class Census {
 public:
  /// An answer with this many items may have left others out.
  static constexpr std::size_t most_lacking = 1000;

  void set_need(Need need) { is_needed_ = need != Need::nothing; }

  /// The graph is empty, so a stage would change exactly the items that it has.
  void observe(const db::Stage& stage) {
    while (!lacking_.empty() && stage.would_change(lacking_.back())) lacking_.pop_back();
  }

  /// What it lacks may be deleted before it arrives, so a question is repeated from time to time.
  [[nodiscard]] bool has_a_question(bool is_time_to_repeat) const {
    return is_needed_ && !has_cleared() && (lacking_.empty() || is_time_to_repeat);
  }
  void on_asked() { is_asking_ = true; }
  [[nodiscard]] bool is_asking() const { return is_asking_; }

  void on_answer(std::vector<db::Item> lacking) {
    is_asking_ = false;
    knows_all_ = lacking.size() < most_lacking;
    objection_ = lacking.empty() ? "" : "it lacks what exists, such as " + describe(lacking.back());
    lacking_ = std::move(lacking);
  }

  void on_failure(const std::string& problem) {
    is_asking_ = knows_all_ = false;
    objection_ = problem;
    lacking_.clear();
  }

  [[nodiscard]] bool has_cleared() const { return knows_all_ && lacking_.empty(); }
  /// Whether it may be about to clear the server.
  [[nodiscard]] bool is_pending() const { return is_needed_ && objection_.empty(); }
  [[nodiscard]] const std::string& objection() const { return objection_; }

 private:
  std::vector<db::Item> lacking_;
  std::string objection_;
  bool is_needed_ = false;
  bool is_asking_ = false;
  bool knows_all_ = false;
};

}  // namespace ifmap_v1::sync
