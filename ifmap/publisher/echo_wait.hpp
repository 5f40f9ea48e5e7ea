#pragma once

#include <algorithm>

#include "ifmap/sync/evidence/listening_clock.hpp"

namespace ifmap_v1::publisher {

/// Decides when writes that have been acknowledged, and that the subscription has not shown, never will show.
/// A timer would not do, because irond stalls for many seconds whenever a client subscribes. It takes a
/// probe that is sent after a second of silence, and is answered at once with nothing left to read.
class EchoWait {
 public:
  explicit EchoWait(TimePoint now) : heard_at_{now} {}

  /// A reply has brought some of our writes.
  void on_echo(TimePoint now) {
    heard_at_ = now;
    is_in_vain_ = false;
  }

  void on_answer(const sync::ProbeAnswer& answer, TimePoint now) {
    is_probing_ = false;
    is_in_vain_ =
        answer.sent_at >= heard_at_ + silence && now - answer.sent_at <= silence && !answer.has_unread;
    answered_at_ = now;
  }

  [[nodiscard]] bool is_in_vain() const { return is_in_vain_; }
  [[nodiscard]] Deadline probe_due() const {
    return is_probing_ ? std::nullopt : Deadline{std::max(heard_at_, answered_at_) + silence};
  }
  void on_probing() { is_probing_ = true; }

 private:
  static constexpr std::chrono::seconds silence{1};

  TimePoint heard_at_;
  TimePoint answered_at_;
  bool is_probing_ = false;
  bool is_in_vain_ = false;
};

}  // namespace ifmap_v1::publisher
