#pragma once

#include <variant>

#include "base/backoff.hpp"
#include "db/reconcile/src/difference.hpp"

namespace ifmap_v1::reconcile {

/// Raise the fence, and then read.
struct Read {
  Token token;
};
struct Apply {
  std::vector<Operation> batch;
  Token token;
};
/// Until then, or until an event.
struct Wait {
  Deadline until;
};
using Step = std::variant<Wait, Read, Apply>;

/// Every decision of a Reconciler, with no I/O and no clock. It keeps no list of work: each step comes from
/// the difference between what is desired now and what the device was last known to hold.
class Planner {
 public:
  Planner(const Options& options, Random::result_type seed);

  void desire(Objects objects, Standing standing);
  void lead(std::optional<Token> token);
  /// What is known of the device may be wrong. A read that is under way does not count.
  void doubt_the_device();

  /// After a Read or an Apply it gives only Wait, until it has been told how that ended.
  Step next(TimePoint now);
  void on_read(const Outcome& outcome, Objects found, TimePoint now);
  void on_applied(const Outcome& outcome, TimePoint now);

  [[nodiscard]] Status status() const;

 private:
  /// An operation that has been sent, and that no read has shown to be done. It is paced even if it seemed to
  /// succeed, so a device that undoes it is not fought at full speed.
  struct Attempt {
    Operation operation;
    Backoff backoff;
    TimePoint not_before = TimePoint::min();
    bool goes_alone = false;  ///< It was in a batch that failed, and may be the cause.
    std::optional<Problem> problem = {};
  };

  void compare(TimePoint now, bool is_read_back);
  Step choose_batch(TimePoint now);
  /// The device has taken the batch.
  void record(const std::vector<Operation>& batch, Objects& observed);
  /// Returns whether the outcome has ended this leadership.
  bool is_fenced_by(const Outcome& outcome, TimePoint now);

  // Settings.
  Backoff first_backoff_;
  Duration read_interval_;
  std::size_t max_batch_size_;
  Random random_;

  // What it has been told.
  std::optional<Objects> desired_;
  Standing standing_ = Standing::unconfirmed;
  Role role_ = Role::standby;
  Token token_ = 0;

  // The device.
  std::optional<Objects> observed_;
  TimePoint read_due_ = TimePoint::min();
  Backoff read_backoff_;
  std::optional<Problem> device_problem_;

  // The work.
  std::optional<Difference> difference_;  ///< Nothing when it is out of date.
  std::map<std::string, Attempt> attempts_;
  std::map<std::string, TimePoint> blocked_since_;
  Step in_flight_;
  bool is_answer_stale_ = false;
};

}  // namespace ifmap_v1::reconcile
