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
  /// `unrecorded_since` is when the cache began a record that has not ended, and that subscribers wait for.
  void observe(const Status& status, std::optional<TimePoint> unrecorded_since, TimePoint now) {
    if (status.truth && !status.truth->problem.empty())
      unchecked_until_ = now + time_to_notice_a_stale_server;
    if (const Deadline since = earliest(status.stale_since, unrecorded_since)) {
      stale_since_ = since;
      changes_when_current_.reset();
    } else if (!changes_when_current_) {
      changes_when_current_ = changes_in(status.counters);
    }
  }

  [[nodiscard]] protocol::RelayReport report_on(const Edition& sent, TimePoint now) const {
    const bool is_current = changes_when_current_ && sent.changes >= *changes_when_current_;
    const Duration age = is_current ? Duration{} : now - stale_since_.value_or(now);
    const bool is_unchecked = sent.ground == Ground::truth && now < unchecked_until_;
    return {is_unchecked ? Ground::graph : sent.ground, std::chrono::ceil<std::chrono::milliseconds>(age)};
  }

 private:
  /// Once the source of truth answers again.
  static constexpr std::chrono::minutes time_to_notice_a_stale_server{2};

  TimePoint unchecked_until_;
  std::optional<TimePoint> stale_since_;  ///< In the last outage.
  std::optional<std::uint64_t> changes_when_current_;
};

}  // namespace ifmap_v1::relay
