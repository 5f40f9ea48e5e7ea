#pragma once

#include <list>
#include <map>
#include <vector>

#include "discovery/internal/server_choice.hpp"
#include "ifmap/result.hpp"
#include "ifmap/sync/actions.hpp"
#include "ifmap/sync/commit_pace.hpp"
#include "ifmap/sync/embedded_servers.hpp"
#include "ifmap/sync/gate.hpp"
#include "ifmap/sync/marker_survey.hpp"
#include "ifmap/sync/open_reply.hpp"
#include "ifmap/sync/setup_limits.hpp"

namespace ifmap_v1::sync {

/// Every decision of a client: which sessions to hold, and when one of them becomes the graph.
///
/// It has no I/O and no clock. The caller reports events, then calls advance(), carries out the actions that
/// it returns, and calls it again at deadline(). Events about a session that has been closed are ignored.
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
  /// The session, of either kind, is over.
  void on_failure(SessionId id, const Error& error, TimePoint now);
  /// The same, for a subscription whose server has outlasted Subscribe::setup_limit.
  void on_setup_timeout(SessionId id, Error error, TimePoint now);
  /// Every session is over, and the actions that have not been carried out are void.
  void on_all_failed(const Error& error, TimePoint now);
  /// After an exception: whether it has cut short a commit that may have changed the graph.
  [[nodiscard]] bool has_half_committed() const;

  [[nodiscard]] Result<std::vector<db::Item>> pending_deletes(const std::string& server,
                                                              const db::DeletesPage& page) const;
  /// As Client::release(). The commit follows in advance().
  Result<> release(const std::string& server, std::size_t deletes, const std::string& hold = {});

  std::vector<Action> advance(TimePoint now);
  [[nodiscard]] Deadline deadline() const { return deadline_; }
  [[nodiscard]] const Status& status() const { return status_; }
  [[nodiscard]] Provenance provenance() const { return {status_.marker, gate_.floors().latest()}; }

  // For taking a graph once, confirmed or not.

  /// Whether every listed server has failed, or has answered without being confirmed.
  [[nodiscard]] bool has_tried_all() const;
  /// The last failure of each server that has not answered well since.
  [[nodiscard]] const std::map<std::string, Error>& failures() const { return failures_; }
  /// Commits the largest whole stage past the gate, and says whose it was. Nothing else may be called
  /// afterwards.
  std::optional<SessionStatus> force_largest();

 private:
  struct Session {
    SessionId id;
    Candidate candidate;
    SessionStatus status;
    TimePoint opened_at;
    /// Only with a lengthened set-up limit: when the usual one ends. Nothing once the snapshot has begun.
    Deadline overdue_at;
    bool has_news = false;  ///< A reply has ended since its last commit.
    bool waits_for_readers = false;
    std::string released_hold = {};
    std::optional<Duration> wait_ends = {};  ///< A reading of its candidate's clock.
    bool is_being_probed = false;
    OpenReply open_reply = {};
  };
  using Sessions = std::list<Session>;

  Sessions::iterator find(SessionId id);
  [[nodiscard]] bool has_session(const std::string& server) const;
  void lose(Sessions::iterator session, const Error& error, TimePoint now);
  void leave(Sessions::iterator session, const std::string& why);

  // The steps of advance().
  void drop_the_excessive(TimePoint now);
  void watch_open_reply(Session& session, TimePoint now);
  void judge(Session& session, TimePoint now);
  bool commit(Session& session, bool is_released, TimePoint now);
  void close_all_but(const Session& source, TimePoint now);
  void probe_when_due(Session& session, TimePoint now);
  void leave_if_lagging(TimePoint now);
  void open_next(TimePoint now);
  [[nodiscard]] std::size_t session_limit() const;
  void look_beyond_the_limit(TimePoint now);
  void read_markers(Duration interval, TimePoint now);
  void subscribe(const std::string& server, TimePoint now);
  void summarise(TimePoint now);

  void wake_at(Deadline when) { deadline_ = earliest(deadline_, when); }
  [[nodiscard]] bool is_synced() const;

  db::Graph* graph_;
  Policy policy_;

  discovery::ServerChoice choice_;
  Gate gate_;
  MarkerSurvey survey_;
  SetupLimits setup_limits_;
  EmbeddedServers embedded_;
  CommitPace pace_;
  Sessions sessions_;
  std::uint64_t last_id_ = 0;
  std::optional<std::size_t> items_before_commit_;  ///< Only during one.
  TimePoint generation_since_;
  TimePoint current_at_;  ///< When the graph's source last committed, or showed that it was alive.
  std::map<std::string, Error> failures_;
  std::map<std::string, std::optional<protocol::MarkerWatch::Look>> last_looks_;
  std::string last_loss_;

  Status status_;
  std::vector<Action> actions_;
  Deadline deadline_;
};

}  // namespace ifmap_v1::sync
