#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "ifmap/sync/gate.hpp"
#include "ifmap/sync/inquirer.hpp"
#include "ifmap/sync/marker_survey.hpp"
#include "ifmap/sync/standby_keeper.hpp"
#include "ifmap/sync/status_keeper.hpp"

namespace ifmap_v1::sync {

/// Decides which sessions a client holds, and when one of them becomes the graph.
///
/// It has no I/O, no clock and no lock. The caller reports events, then calls advance(), carries out the
/// actions that it returns, and calls it again at deadline(). Events about a session that has been closed are
/// ignored.
class Synchronizer {
 public:
  Synchronizer(db::Graph& graph, Policy policy, Random::result_type seed);
  Synchronizer(const Synchronizer&) = delete;
  Synchronizer& operator=(const Synchronizer&) = delete;
  ~Synchronizer() = default;

  /// Before all else: the graph has been filled from a cache.
  void resume(const Provenance& provenance, bool is_bare_root, TimePoint saved_at);

  void on_listing(discovery::Listing listing);
  void on_discovery_problem(const std::string& problem);
  /// Empty once a save has succeeded.
  void on_cache_problem(std::string problem) { status_.on_cache_problem(std::move(problem)); }
  /// Empty once a server has taken the login.
  void on_login_problem(std::string problem) { status_.on_login_problem(std::move(problem)); }
  void on_truth_probed(const Result<>& outcome) { inquirer_.on_probe(outcome, agenda_); }

  void on_subscribed(SessionId id, TimePoint now);
  /// Its server has limited the subscription to less than the depth of the graph.
  void on_too_shallow(SessionId id);
  /// Returns false if advance() should not wait for the end of the reply.
  bool on_entries(SessionId id, std::span<const Entry> entries);
  void on_snapshot_bytes(SessionId id, std::uint64_t bytes, std::optional<std::uint64_t> total);
  /// The reply that the entries came in was whole and sound.
  void on_reply_end(SessionId id, bool had_snapshot, TimePoint now);
  /// Since when a reply, on either of its connections, has been arriving. Nothing once none is.
  void on_open_reply(SessionId id, std::optional<TimePoint> since);
  /// It has answered a probe, which need not be one that was asked for.
  void on_answer(SessionId id, const ProbeAnswer& answer, TimePoint now);
  /// The answer to ReadMarker.
  void on_marker_read(SessionId id, const MarkerReading& reading, TimePoint now);
  /// The answer to AskWhichExist.
  void on_existence(SessionId id, Result<SourceOfTruth::Answer> answer, TimePoint now);
  /// The answer to AskWhatIsLacking.
  void on_lacking(SessionId id, Result<std::vector<db::Item>> answer, TimePoint now);
  /// The session, of either kind, is over.
  void on_failure(SessionId id, const Error& error, TimePoint now);
  /// The same, for a subscription whose server has outlasted Subscribe::setup_limit.
  void on_setup_timeout(SessionId id, Error error, TimePoint now);
  /// Every session is over, and the actions that have not been carried out are void.
  void on_all_failed(const Error& error, TimePoint now);
  /// The answer to Commit. If that has thrown, on_all_failed() is the answer.
  void on_committed(const db::Difference& difference, TimePoint now);

  /// What the session with `server` would commit.
  [[nodiscard]] Result<const db::SyncStage*> pending_stage(const std::string& server) const;
  /// As Client::release(). The commit follows in advance().
  Result<> release(const std::string& server, std::size_t deletes, const std::string& hold_id = {});

  std::vector<Action> advance(TimePoint now);
  [[nodiscard]] Deadline deadline() const { return agenda_.deadline(); }
  [[nodiscard]] const Status& status() const { return status_.status(); }
  [[nodiscard]] Provenance provenance() const { return {marker_, gate_.floors().latest()}; }

  [[nodiscard]] Sessions& sessions() { return sessions_; }
  [[nodiscard]] const Sessions& sessions() const { return sessions_; }
  [[nodiscard]] const Servers& servers() const { return servers_; }
  [[nodiscard]] const MarkerSurvey& survey() const { return survey_; }
  [[nodiscard]] const Inquirer& inquirer() const { return inquirer_; }

 private:
  /// A commit that has been asked for and not reported yet.
  struct Committing {
    Session* session;
    Verdict verdict;
    bool is_released;
    bool has_changed_the_graph = false;
  };

  /// Each session may hold a whole graph in its stage.
  static constexpr std::size_t most_sessions = 3;

  /// Null if it has been closed.
  Session* find(SessionId id);
  // Each of these destroys the session.
  void lose(const Session& session, const Error& error, TimePoint now);
  void leave(const Session& session, const std::string& why, TimePoint now);
  void close(const Session& session);

  // The steps of advance().
  void judge_all(TimePoint now);
  /// Returns whether there were any. See UnmarkedTail.
  bool take_up_tails(TimePoint now);
  void drop_those_over_a_limit(TimePoint now);
  void watch_open_reply(Session& session, TimePoint now);
  void judge_each(Role role, TimePoint now);
  void judge(Session& session, TimePoint now);

  // In succession.cpp.
  /// Null if there is none. See Role.
  Session* source_that_will_do(TimePoint now);
  /// Whether there is a source that is working, listed or not.
  [[nodiscard]] bool has_a_feed(TimePoint now) const;
  void review_roles(TimePoint now);
  void dismiss_contenders(TimePoint now, const std::function<bool(const Session&)>& is_needless);
  void appoint_standby(Session& session, TimePoint now);
  void dismiss(const Session& session, TimePoint now);
  /// It has just committed, and does not have the role yet.
  void hand_over_to(Session& successor, TimePoint now);
  void retire(Session& old_source, Session& successor, TimePoint now);
  void check_roles(TimePoint now);

  // In opening.cpp.
  void open_sessions(TimePoint now);
  /// Nothing if none may be tried yet.
  std::optional<std::string> next_server(TimePoint now);
  Session& subscribe(const std::string& server, TimePoint now);
  /// Returns whether it has replaced a session.
  bool resubscribe_if_changes_were_lost(TimePoint now);
  void open_standby(TimePoint now);
  void open_if_lagging(TimePoint now);
  [[nodiscard]] std::size_t session_limit() const;
  void look_beyond_the_limit(TimePoint now);

  db::Graph* graph_;
  Policy policy_;

  Gate gate_;
  Servers servers_;
  MarkerSurvey survey_{servers_};
  StandbyKeeper standby_keeper_;
  Inquirer inquirer_;
  Sessions sessions_;
  std::optional<Committing> committing_;
  std::optional<Marker> marker_;  ///< What the graph was last committed under.
  TimePoint marker_since_;

  StatusKeeper status_;
  Agenda agenda_;
};

}  // namespace ifmap_v1::sync
