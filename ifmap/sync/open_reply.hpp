#pragma once

#include <optional>

#include "base/time.hpp"

namespace ifmap_v1::sync {

/// Knows since when a session's server has been in the middle of a reply.
class OpenReply {
 public:
  [[nodiscard]] std::optional<TimePoint> since() const { return earliest(reported_, found_by_probes_); }

  /// What the connections say: when the first byte came, or nothing once no reply is arriving.
  void report(std::optional<TimePoint> first_byte) { reported_ = first_byte; }

  /// What a probe has found. A trickle inside one TLS record yields no first byte, and shows only here.
  void on_probe(bool is_unfinished, TimePoint as_of) {
    found_by_probes_ = is_unfinished ? earliest(found_by_probes_, as_of) : std::nullopt;
  }
  void on_poll_answered() { found_by_probes_.reset(); }

  void restart(TimePoint now) {
    if (reported_) reported_ = now;
    found_by_probes_.reset();
  }

 private:
  std::optional<TimePoint> reported_;
  std::optional<TimePoint> found_by_probes_;
};

}  // namespace ifmap_v1::sync
