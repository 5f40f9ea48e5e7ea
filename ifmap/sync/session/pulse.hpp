#pragma once

#include <optional>
#include <utility>

#include "ifmap/sync/actions.hpp"
#include "ifmap/sync/evidence/listening_clock.hpp"

namespace ifmap_v1::sync {

/// Whether a session's server answers in time.
///
/// A server that sends one byte inside every timeout never fails. It may also be a slow link with a large
/// snapshot, so its session stays open and counts as *slow*, and another is tried beside it. The same goes
/// for one that has been given longer than usual to set up.
class Pulse {
 public:
  Pulse(const Subscribe& subscribe, const Policy& policy, TimePoint now)
      : id_{subscribe.id}, timeout_{policy.probe_timeout} {
    if (subscribe.setup_limit > policy.setup_timeout) overdue_at_ = now + policy.setup_timeout;
  }

  /// What the connections say: when the first byte came, or nothing once no reply is arriving.
  void on_open_reply(std::optional<TimePoint> since) { reported_ = since; }
  void on_snapshot_begun() { overdue_at_.reset(); }
  void on_reply_end() { overdue_at_ = found_by_probes_ = std::nullopt; }

  /// A trickle inside one TLS record yields no first byte, and shows only here.
  void on_answer(const ProbeAnswer& answer, TimePoint now) {
    is_being_probed_ = false;
    // It stays slow until it answers in time, or each late answer would close the session that is beside it.
    const bool is_still_slow = is_slow_ && now - answer.sent_at >= timeout_;
    const bool is_unfinished = answer.has_unread || is_still_slow;
    found_by_probes_ =
        is_unfinished ? earliest(found_by_probes_, is_still_slow ? answer.sent_at : now) : std::nullopt;
  }

  /// A server that is delivering is not slow, even if the answer to a probe still is.
  void on_committed(TimePoint now) {
    if (reported_) reported_ = now;
    found_by_probes_.reset();
    is_slow_ = false;
  }

  /// Returns whether it has just become slow.
  bool watch(TimePoint now, Actions& actions) {
    const std::optional<TimePoint> since = reply_open_since();
    const Deadline limit = earliest(since ? Deadline{*since + timeout_} : std::nullopt, overdue_at_);
    const bool was_slow = std::exchange(is_slow_, has_come(limit, now));
    if (!is_slow_) actions.wake_at(limit);
    return is_slow_ && !was_slow;
  }

  /// Unless a probe is under way.
  void probe(TimePoint now, Actions& actions) {
    if (std::exchange(is_being_probed_, true)) return;
    probed_at_ = now;
    actions.add(Probe{id_});
  }

  [[nodiscard]] bool is_slow() const { return is_slow_; }
  [[nodiscard]] bool is_slow_to_set_up() const { return is_slow_ && overdue_at_; }
  [[nodiscard]] bool is_being_probed() const { return is_being_probed_; }
  [[nodiscard]] TimePoint probed_at() const { return probed_at_; }
  [[nodiscard]] std::optional<TimePoint> reply_open_since() const {
    return earliest(reported_, found_by_probes_);
  }
  /// Since when a probe has been unanswered, or a reply unfinished.
  [[nodiscard]] std::optional<TimePoint> owes_a_reply_since() const {
    return earliest(reply_open_since(), is_being_probed_ ? Deadline{probed_at_} : std::nullopt);
  }

 private:
  SessionId id_;
  Duration timeout_;
  std::optional<TimePoint> reported_;
  std::optional<TimePoint> found_by_probes_;
  Deadline overdue_at_;  ///< With a lengthened set-up limit, when the usual one ends.
  TimePoint probed_at_;
  bool is_being_probed_ = false;
  bool is_slow_ = false;
};

}  // namespace ifmap_v1::sync
