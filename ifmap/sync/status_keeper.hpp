#pragma once

#include <string>
#include <utility>

#include "ifmap/sync/servers.hpp"

namespace ifmap_v1::sync {

/// Keeps the Status that users see. It is told what has been decided, and no decision reads it.
class StatusKeeper {
 public:
  [[nodiscard]] const Status& status() const { return status_; }

  void on_cache_loaded(const std::optional<Marker>& marker, TimePoint saved_at);
  /// Empty once discovery answers again.
  void on_discovery_problem(const std::string& problem, Agenda& agenda);
  void on_cache_problem(std::string problem) { status_.cache_problem = std::move(problem); }
  void on_login_problem(std::string problem) { status_.login_problem = std::move(problem); }

  void on_opened() { ++status_.counters.sessions_opened; }
  void on_lost(const Session& session, const Error& error, Agenda& agenda);
  void on_left(const Session& session, const std::string& why, Agenda& agenda);
  void on_committed(const db::Difference& difference, const std::optional<Marker>& marker, TimePoint now);
  void on_takeover() { ++status_.counters.takeovers; }
  void on_standby(StandbyStatus standby) { status_.standby = std::move(standby); }
  void on_truth(const TruthStatus& truth) { status_.truth = truth; }
  /// The source has shown that it is alive, and has nothing more to say.
  void on_source_current(TimePoint now) { current_at_ = now; }
  void on_source_slow(std::optional<TimePoint> since) { status_.stale_since = since; }

  /// Announces the status if its state, server or reason has changed.
  void summarise(const Sessions& sessions, const Servers& servers, TimePoint now, Agenda& agenda);

 private:
  void warn_of_loss(const Session& session, const std::string& message, Agenda& agenda);
  [[nodiscard]] SessionStatus leading_session(const Servers& servers) const;

  Status status_;
  std::string last_loss_;
  TimePoint current_at_;
};

}  // namespace ifmap_v1::sync
