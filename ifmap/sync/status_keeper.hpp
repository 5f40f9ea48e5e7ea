#pragma once

#include <list>
#include <optional>
#include <string>
#include <utility>

#include "discovery/internal/server_choice.hpp"
#include "ifmap/sync/session/session.hpp"

namespace ifmap_v1::sync {

/// Keeps the Status that users see. It is told what has been decided, and no decision reads it.
class StatusKeeper {
 public:
  explicit StatusKeeper(Actions& actions) : actions_{&actions} {}

  [[nodiscard]] const Status& status() const { return status_; }

  void on_cache_loaded(const std::optional<Marker>& marker, TimePoint saved_at);
  /// Empty once discovery answers again.
  void on_discovery_problem(const std::string& problem);
  void on_cache_problem(std::string problem) { status_.cache_problem = std::move(problem); }
  void on_login_problem(std::string problem) { status_.login_problem = std::move(problem); }

  void on_opened() { ++status_.counters.sessions_opened; }
  void on_lost(const Session& session, const Error& error);
  void on_left(const Session& session, const std::string& why);
  /// `move` is nothing if the last source has gone already.
  void on_new_source(const Session& successor, std::optional<Move> move, TimePoint now);
  void on_committed(const Session& source, const Ruling& ruling, const db::Difference& difference,
                    TimePoint now);
  void on_standby(StandbyStatus standby) { status_.standby = std::move(standby); }
  void on_truth(TruthStatus truth);
  /// The source has shown that it is alive, and has nothing more to say.
  void on_source_current(TimePoint now) { current_at_ = now; }
  void on_source_slow(std::optional<TimePoint> since) { status_.stale_since = since; }

  /// Announces the status if its state, server, reason or causes of disputes have changed.
  void summarise(const std::list<Session>& sessions, const discovery::ServerChoice& servers, TimePoint now);

 private:
  void note_end(const Session& session, MoveCause cause, const std::string& detail,
                const std::string& message);
  [[nodiscard]] SessionStatus leading_session(const discovery::ServerChoice& servers) const;
  /// Returns whether they have other causes than before.
  bool note_disputes(const SessionStatus& leading, TimePoint now);

  Actions* actions_;
  Status status_;
  std::string last_loss_;
  std::optional<Move> end_of_the_source_;  ///< Until there is another.
  bool has_news_ = false;  ///< Of a move, which is announced even if nothing else has changed.
  TimePoint current_at_;
};

}  // namespace ifmap_v1::sync
