#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>

#include "ifmap/sync/schedule/standby_keeper.hpp"
#include "ifmap/sync/status_keeper.hpp"

namespace ifmap_v1::sync {

/// The source first, and then the oldest. They never move, because a Commit points into one.
using Sessions = std::list<Session>;

/// Decides which servers have a session, and in which role. role.hpp has the rules.
class Roster {
 public:
  Roster(db::Graph& graph, const Policy& policy, const Baseline& baseline, StatusKeeper& status,
         Actions& actions, Random::result_type seed);

  [[nodiscard]] Sessions& sessions() { return sessions_; }
  [[nodiscard]] const Sessions& sessions() const { return sessions_; }
  [[nodiscard]] Servers& servers() { return servers_; }
  [[nodiscard]] const Servers& servers() const { return servers_; }

  // Each returns null if there is none.
  Session* find(SessionId id);
  /// There is never more than one, because two logins of one user end each other.
  [[nodiscard]] const Session* with(const std::string& server) const;
  Session* with(const std::string& server);
  Session* source() {
    return sessions_.empty() || !sessions_.front().is_source() ? nullptr : &sessions_.front();
  }

  /// Whether it has a session, under this name or another.
  [[nodiscard]] bool is_in_use(const std::string& server) const;
  /// Whether another session than this is a source that is working, listed or not.
  [[nodiscard]] bool has_working_source_beside(const Session& session, TimePoint now) const;
  [[nodiscard]] StandbyStatus standby_status() const;

  /// Something has happened that may matter to the standby.
  void on_news(TimePoint now) { standby_keeper_.on_news(now); }
  /// As in Synchronizer.
  void on_compared(SessionId id, SessionId other, bool is_the_same, TimePoint now);
  /// It destroys the session.
  void lose(const Session& session, const Error& error, TimePoint now);

  // In succession.cpp.
  void review_roles(TimePoint now);
  /// Whether a contender whose commit would leave this many doubts may make that commit.
  [[nodiscard]] bool may_take_over(const Session& contender, std::size_t doubts, TimePoint now) const;
  /// It has just committed. `first_step` is that of the history.
  void hand_over_to(Session& successor, History::Step first_step, bool has_disputes, TimePoint now);
  /// For when the source has shown that they are not needed.
  void dismiss_contenders(TimePoint now, const std::function<bool(const Session&)>& is_needless);
  /// As Client::move_to().
  Result<> move_to(const std::string& server, TimePoint now);

  // In opening.cpp.
  void open_sessions(TimePoint now);

 private:
  /// Each session may hold a whole graph in its stage.
  static constexpr std::size_t most_sessions = 3;

  Session* standby();
  Session* usable_source(TimePoint now);
  [[nodiscard]] bool is_listed(const Session& session) const {
    return servers_.choice().lists(session.server());
  }
  [[nodiscard]] bool has_a_server_without_a_session() const;
  /// The session that a login to this server might end.
  std::optional<SessionId> to_compare_with(const std::string& server);
  Session& subscribe(const std::string& server, const Role& role, TimePoint now);
  // Each of these destroys the session.
  void leave(const Session& session, const std::string& why, TimePoint now);
  void close(const Session& session);

  // In succession.cpp.
  void review_standby(Session& standby, Session& source, TimePoint now);
  void promote(Session& standby, Contender role, TimePoint now);
  void appoint_standby(Session& session, TimePoint now);
  void dismiss(const Session& session, TimePoint now);
  [[nodiscard]] Move cause_of_move(const Session& old_source, const Session& successor) const;
  void retire(Session& old_source, const Move& move, bool has_disputes, TimePoint now);

  // In opening.cpp.
  /// Nothing if none may be tried yet.
  std::optional<std::string> next_server(TimePoint now);
  /// Returns whether it has replaced a session.
  bool resubscribe_if_changes_were_lost(TimePoint now);
  void open_standby(TimePoint now);
  void open_if_lagging(TimePoint now);
  [[nodiscard]] std::size_t session_limit() const;
  void look_beyond_the_limit(TimePoint now);
  /// Reads the marker of each listed server that has no session, once every `interval`. Returns one whose
  /// marker passes the test, if there is any.
  std::optional<std::string> survey(Duration interval, const std::function<bool(const Marker&)>& passes,
                                    TimePoint now);

  db::Graph* graph_;
  const Policy* policy_;
  const Baseline* baseline_;
  StatusKeeper* status_;
  Actions* actions_;
  Servers servers_;
  StandbyKeeper standby_keeper_;
  Sessions sessions_;
};

}  // namespace ifmap_v1::sync
