#pragma once

#include "base/time.hpp"

namespace ifmap_v1::sync {

/// How long some changes wait for the source of truth before they are believed without it.
///
/// They are asked about at once, and again every second while no clear answer comes. Time in line does not
/// count while the source of truth answers. Say that the patience is 2 s, and a delete comes at 0 s while
/// another question is open. That is answered at 1.5 s, so the delete is asked about then, and believed at
/// 3.5 s.
class Patience {
 public:
  explicit Patience(Duration length) : length_{length} {}

  void on_changes(TimePoint now) {
    has_unasked_changes_ = true;
    if (ends_at_ == TimePoint{}) ends_at_ = first_ended_at_ = now + length_;
  }
  void on_question(TimePoint now) {
    has_unasked_changes_ = false;
    const TimePoint next = now + std::chrono::seconds{1};
    retries_at_ = next < ends_at_ ? Deadline{next} : std::nullopt;
  }
  /// To any question, about any server.
  void on_clear_answer(TimePoint now) {
    if (has_unasked_changes_ && now < ends_at_) ends_at_ = now + length_;
  }
  /// No change waits any longer.
  void reset() {
    ends_at_ = {};
    retries_at_.reset();
  }

  [[nodiscard]] Deadline question_due() const { return has_unasked_changes_ ? TimePoint{} : retries_at_; }
  [[nodiscard]] TimePoint ends_at() const { return ends_at_; }
  /// Whether it lasts only because answers have prolonged it.
  [[nodiscard]] bool is_in_extra_time(TimePoint now) const { return now >= first_ended_at_; }

 private:
  Duration length_;
  TimePoint ends_at_;
  TimePoint first_ended_at_;
  Deadline retries_at_;
  bool has_unasked_changes_ = false;
};

}  // namespace ifmap_v1::sync
