#pragma once

#include <string>

#include <boost/json/object.hpp>

#include "base/time.hpp"
#include "ifmap/client/history.hpp"
#include "ifmap/formats/json_document.hpp"
#include "ifmap/introspection.hpp"
#include "ifmap/introspection/readiness.hpp"

namespace ifmap_v1::introspection {

/// A feed is often a moment behind, which is nothing to point at.
inline constexpr std::chrono::seconds noticeable_delay{1};

/// One look at a client.
struct Report {
  Report(const Client& client, const Options& options, const Readiness& readiness);

  /// For how long the graph has not been known to be current. Nothing if there is no graph yet.
  [[nodiscard]] std::optional<Duration> data_age() const;

  bool is_ready = false;
  Status status;
  History history;
  db::Counts counts;
  db::TypeCounts types;
  std::size_t pinned_memory = 0;
  db::Health health;
  std::string stuck_subgraph;  ///< The name of one that has been in a call for long, if any has.
  std::optional<RelayStatus> relay;
  TimePoint now;
};

inline double as_seconds(Duration duration) {
  return static_cast<double>(std::chrono::round<std::chrono::milliseconds>(duration).count()) / 1000;
}

using formats::or_null;

boost::json::object difference_json(const db::Difference& difference);
boost::json::object health_json(const db::FeedHealth& health);

/// The reply to /status.
boost::json::object status_json(const Report& report);
/// The reply to /metrics.
std::string metrics_text(const Report& report);

}  // namespace ifmap_v1::introspection
