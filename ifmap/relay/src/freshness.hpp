#pragma once

#include <cstdint>
#include <optional>

#include "base/time.hpp"
#include "ifmap/client/commit_news.hpp"
#include "ifmap/protocol/relay_report.hpp"

namespace ifmap_v1::relay {

/// How old the relay's graph is, for each subscriber. After an outage a subscriber's graph stays old until it
/// has been sent what the relay has caught up with.
class Freshness {
 public:
  void observe(const Status& status) {
    if (status.stale_since) {
      stale_since_ = status.stale_since;
      changes_when_current_.reset();
    } else if (!changes_when_current_) {
      changes_when_current_ = changes_in(status.counters);
    }
  }

  [[nodiscard]] protocol::RelayReport report_on(const Edition& sent, TimePoint now) const {
    const bool is_current = changes_when_current_ && sent.changes >= *changes_when_current_;
    const Duration age = is_current ? Duration{} : now - stale_since_.value_or(now);
    return {sent.ground, std::chrono::ceil<std::chrono::milliseconds>(age)};
  }

 private:
  std::optional<TimePoint> stale_since_;  ///< In the last outage.
  std::optional<std::uint64_t> changes_when_current_;
};

}  // namespace ifmap_v1::relay
