#pragma once

#include <algorithm>
#include <list>
#include <map>
#include <string>

#include "ifmap/sync/agenda.hpp"
#include "ifmap/sync/candidate.hpp"
#include "ifmap/sync/open_reply.hpp"
#include "ifmap/sync/release.hpp"
#include "ifmap/sync/verdict.hpp"

namespace ifmap_v1::sync {

/// One subscription, as the decisions know it.
class Session {
 public:
  Session(const Subscribe& subscribe, Candidate candidate, const Policy& policy, TimePoint now);

  [[nodiscard]] SessionId id() const { return id_; }
  [[nodiscard]] const std::string& server() const { return candidate_.server(); }
  [[nodiscard]] Role role() const { return candidate_.role(); }
  [[nodiscard]] Candidate& candidate() { return candidate_; }
  [[nodiscard]] const Candidate& candidate() const { return candidate_; }
  [[nodiscard]] TimePoint opened_at() const { return opened_at_; }

  [[nodiscard]] const Verdict& verdict() const { return verdict_; }
  [[nodiscard]] TimePoint in_state_since() const { return in_state_since_; }
  [[nodiscard]] bool is_synced() const { return verdict_.state == State::synced; }
  /// Whether it has a snapshot that the gate does not let through.
  [[nodiscard]] bool is_shut_out() const {
    return verdict_.state == State::waiting || verdict_.state == State::held;
  }
  /// Until when it is worth waiting for its next marker, or for the source of truth to clear it, before
  /// another server is tried.
  [[nodiscard]] Deadline may_be_cleared_until() const;
  /// Whether it feeds the graph, or will again as soon as a marker that was just withdrawn is back.
  [[nodiscard]] bool is_working(TimePoint now) const;
  /// Until its snapshot is here, by what its server had shown before it was opened, if anything.
  [[nodiscard]] bool is_ahead_of(const std::optional<Marker>& marker) const;
  void expect_marker(std::optional<Marker> marker) { expected_marker_ = std::move(marker); }
  [[nodiscard]] bool has_stood_by() const { return has_stood_by_; }
  /// As of its last verdict.
  [[nodiscard]] const std::optional<Marker>& marker() const { return figures_.marker; }
  [[nodiscard]] std::optional<TimePoint> reply_open_since() const { return open_reply_.since(); }
  /// Since when a probe has been unanswered, or a reply unfinished.
  [[nodiscard]] std::optional<TimePoint> owes_a_reply_since() const;
  [[nodiscard]] TimePoint probed_at() const { return probed_at_; }

  // As in Synchronizer.
  void on_subscribed(TimePoint now);
  void on_entries(std::span<const Entry> entries);
  void on_snapshot_bytes(std::uint64_t bytes, std::optional<std::uint64_t> total);
  void on_reply_end(TimePoint now);
  bool take_up_tail(TimePoint now);
  void on_open_reply(std::optional<TimePoint> since) { open_reply_.report(since); }
  void on_answer(const ProbeAnswer& answer, TimePoint now);

  /// Finds out whether its server is slow, and if so ends `synced`.
  void watch_open_reply(TimePoint now, Agenda& agenda);
  /// For a session that is shut out.
  void watch_wait(TimePoint now, Agenda& agenda);
  /// Unless a probe is under way.
  void probe(TimePoint now, Agenda& agenda);

  void stand_by(TimePoint now);
  void contend(TimePoint now);
  /// It gets no verdict until it has answered a probe.
  void await_an_answer(TimePoint now, Agenda& agenda);

  [[nodiscard]] bool is_ready_for_a_verdict() const;
  /// Whether an open gate would mean a commit.
  [[nodiscard]] bool has_something_to_commit() const {
    return has_news_ || !is_synced() || candidate_.missing() > 0;
  }
  /// For a verdict that needs no commit.
  void accept(Verdict verdict, TimePoint now);
  void on_committed(Verdict verdict, TimePoint now);

  Result<> release(const Release::Deletes& agreed);
  /// Whether a release stands for what it would delete now. One that does not lapses.
  bool check_release();

  [[nodiscard]] SessionStatus report(TimePoint now) const;

 private:
  /// Of its stage at the last verdict. Half a reply later they would be misleading.
  struct Figures {
    std::optional<Marker> marker;
    std::string hold_id;
    std::size_t items = 0;
    db::Difference pending;
    std::map<std::string, std::size_t> deletes_by_type;
  };

  void enter(Verdict verdict, TimePoint now);

  SessionId id_;
  const Policy* policy_;
  Candidate candidate_;

  Verdict verdict_{.state = State::connecting};
  TimePoint in_state_since_;
  Figures figures_;
  Release release_;
  bool has_news_ = false;  ///< A reply has ended since its last commit.
  bool has_stood_by_ = false;
  std::optional<Marker> expected_marker_;
  Deadline marker_due_at_;  ///< While a source waits for the marker that has been withdrawn.

  TimePoint opened_at_;
  Duration setup_limit_;
  /// Only with a lengthened set-up limit: when the usual one ends. Nothing once the snapshot has begun.
  Deadline overdue_at_;
  Progress snapshot_;
  std::optional<TimePoint> last_poll_reply_;
  OpenReply open_reply_;
  TimePoint probed_at_;
  bool is_being_probed_ = false;
  bool awaits_an_answer_ = false;
};

/// The source first, and then the oldest. They never move, because a Commit points into one.
using Sessions = std::list<Session>;

/// Null if there is none. There is never more than one, because two logins of one user end each other.
template <class MaybeConstSessions>
auto* session_with(MaybeConstSessions& sessions, const std::string& server) {
  const auto found = std::ranges::find(sessions, server, &Session::server);
  return found == sessions.end() ? nullptr : &*found;
}

/// The first in this role, or null.
template <class MaybeConstSessions>
auto* session_as(MaybeConstSessions& sessions, Role role) {
  const auto found = std::ranges::find(sessions, role, &Session::role);
  return found == sessions.end() ? nullptr : &*found;
}

/// `visit` may destroy the session that it is given.
template <class Visit>
void for_each_session(Sessions& sessions, Visit visit) {
  for (auto next = sessions.begin(); next != sessions.end();) visit(*next++);
}

template <class Visit>
void for_each_lockstep(Sessions& sessions, Visit visit) {
  for (Session& session : sessions) {
    if (session.candidate().is_kept_in_step()) visit(session.candidate().lockstep());
  }
}

}  // namespace ifmap_v1::sync
