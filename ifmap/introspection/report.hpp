#pragma once

#include <string>

#include <boost/json/object.hpp>

#include "base/time.hpp"
#include "ifmap/introspection.hpp"

namespace ifmap_v1::introspection {

/// One look at a client.
struct Report {
  Report(const Client& client, const Options& options);

  /// For how long the graph has not been known to be current. Nothing if there is no graph yet.
  [[nodiscard]] std::optional<Duration> data_age() const;
  [[nodiscard]] bool is_ready() const { return status.counters.commits > 0; }

  Status status;
  History history;
  db::Counts counts;
  db::TypeCounts types;
  std::size_t pinned_memory = 0;
  db::Health health;
  std::optional<RelayStatus> relay;
  TimePoint now;
};

inline double as_seconds(Duration duration) {
  return static_cast<double>(std::chrono::round<std::chrono::milliseconds>(duration).count()) / 1000;
}

boost::json::object health_json(const db::FeedHealth& health);

/// The reply to /status.
boost::json::object status_json(const Report& report);
/// That reply for people. `url` is where it came from.
std::string status_text(const boost::json::value& status, const std::string& url);
/// The reply to /metrics.
std::string metrics_text(const Report& report);

}  // namespace ifmap_v1::introspection
