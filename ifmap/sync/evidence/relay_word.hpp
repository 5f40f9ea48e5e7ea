#pragma once

#include <optional>

#include "ifmap/protocol/relay_report.hpp"
#include "ifmap/sync/policy.hpp"

namespace ifmap_v1::sync {

/// What a server that is a relay has last said of its graph.
struct RelayWord {
  RelayWord(const protocol::RelayReport& report, const Policy& policy, TimePoint now)
      : ground{report.ground}, current_at{now - report.age}, is_cut_off{report.age > failover_time(policy)} {}

  /// A relay that moves from one server to another is not current for a moment, which is no reason to leave
  /// it.
  static Duration failover_time(const Policy& policy) { return 2 * policy.probe_interval; }

  /// Whether its witness would have noticed a half-filled or stale server, even with no graph to compare.
  [[nodiscard]] bool has_proof() const {
    return ground == Ground::digest || ground == Ground::truth || ground == Ground::release;
  }

  std::optional<Ground> ground;
  TimePoint current_at;
  bool is_cut_off;
};

}  // namespace ifmap_v1::sync
