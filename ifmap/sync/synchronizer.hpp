#pragma once

#include <optional>
#include <vector>

#include "ifmap/sync/schedule/roster.hpp"
#include "ifmap/sync/truth/truth_scheduler.hpp"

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
  void resume(const Provenance& provenance, bool is_bare_root, TimePoint saved_at, TimePoint now);

  void on_listing(discovery::Listing listing, TimePoint now);
  void on_discovery_problem(const std::string& problem) { status_.on_discovery_problem(problem); }
  /// Empty once a save has succeeded.
  void on_cache_problem(std::string problem) { status_.on_cache_problem(std::move(problem)); }
  /// Empty once a server has taken the login.
  void on_login_problem(std::string problem) { status_.on_login_problem(std::move(problem)); }
  void on_truth_probed(const Result<>& outcome) { truth_.on_probe(outcome); }

  /// `is_depth_limited` says that the server has refused to go deeper than protocol::usual_depth links.
  void on_subscribed(SessionId id, bool is_depth_limited, TimePoint now);
  /// Returns false if advance() should not wait for the end of the reply.
  bool on_entries(SessionId id, std::span<const Entry> entries);
  void on_snapshot_bytes(SessionId id, std::uint64_t bytes, std::optional<std::uint64_t> total);
  /// The reply that the entries came in was whole and sound.
  void on_reply_end(SessionId id, bool had_snapshot, TimePoint now);
  /// Since when a reply, on either of its connections, has been arriving. Nothing once none is.
  void on_open_reply(SessionId id, std::optional<TimePoint> since);
  /// It has answered a probe, which need not be one that was asked for.
  void on_answer(SessionId id, const ProbeAnswer& answer, TimePoint now);
  /// With its answer to `subscribe` or to a probe, the server has said that it is a relay.
  void on_relay_report(SessionId id, const protocol::RelayReport& report, TimePoint now);
  /// The outcome of Subscribe::beside.
  void on_compared(SessionId id, SessionId other, bool is_the_same, TimePoint now) {
    roster_.on_compared(id, other, is_the_same, now);
  }
  /// The answer to ReadMarker.
  void on_marker_read(SessionId id, const MarkerReading& reading, TimePoint now) {
    roster_.servers().on_look_ended(id, reading, now);
  }
  /// The answer to Ask.
  void on_truth_reply(SessionId id, Result<Reply> reply, TimePoint now) {
    truth_.on_reply(id, std::move(reply), now);
  }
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
  // As in Client. What they lead to follows in advance().
  Result<> release(const std::string& server, std::size_t deletes, const std::string& hold = {});
  Result<> move_to(const std::string& server, TimePoint now) { return roster_.move_to(server, now); }

  std::vector<Action> advance(TimePoint now);
  [[nodiscard]] Deadline deadline() const { return actions_.deadline(); }
  [[nodiscard]] const Status& status() const { return status_.status(); }
  /// Only resume(), advance(), on_committed() and on_all_failed() change it.
  [[nodiscard]] const Baseline& baseline() const { return baseline_; }

  [[nodiscard]] Roster& roster() { return roster_; }
  [[nodiscard]] const Roster& roster() const { return roster_; }
  [[nodiscard]] const TruthScheduler& truth() const { return truth_; }

 private:
  /// A commit that has been asked for, and that the baseline has not followed yet.
  struct Committing {
    Session* session;
    Ruling ruling;
    std::size_t proven_deletes;
    History::Step step;
    std::optional<db::Difference> difference = {};  ///< Once it has changed the graph.
  };

  void judge_all(TimePoint now);
  /// Returns whether there were any. See UnmarkedTail.
  bool take_up_tails(TimePoint now);
  /// It may destroy the session.
  void watch(Session& session, TimePoint now);
  void judge(Session& session, TimePoint now);
  [[nodiscard]] bool is_to_be_committed(const Session& session, const Ruling& ruling, TimePoint now) const;

  db::Graph* graph_;
  Policy policy_;
  Actions actions_;
  Baseline baseline_{policy_};
  StatusKeeper status_{actions_};
  Roster roster_;
  TruthScheduler truth_;
  std::optional<Committing> committing_;
};

}  // namespace ifmap_v1::sync
