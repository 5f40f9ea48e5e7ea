#pragma once

#include <optional>
#include <span>
#include <string>

#include "ifmap/protocol/replica.hpp"
#include "ifmap/result.hpp"
#include "ifmap/sync/evidence/baseline.hpp"
#include "ifmap/sync/evidence/change_tracker.hpp"
#include "ifmap/sync/evidence/depth_check.hpp"
#include "ifmap/sync/evidence/digest_check.hpp"
#include "ifmap/sync/evidence/initial_check.hpp"
#include "ifmap/sync/evidence/inquiry.hpp"
#include "ifmap/sync/evidence/relay_word.hpp"
#include "ifmap/sync/evidence/silence.hpp"
#include "ifmap/sync/evidence/sweep.hpp"
#include "ifmap/sync/evidence/value_inquiry.hpp"
#include "ifmap/sync/session/pulse.hpp"
#include "ifmap/sync/session/role.hpp"
#include "ifmap/sync/session/unmarked_tail.hpp"

namespace ifmap_v1::sync {

/// One subscription: what its server has said, and the evidence that the gate weighs.
class Session {
 public:
  Session(const Subscribe& subscribe, protocol::Replica replica, const Policy& policy,
          const Baseline& baseline, TimePoint now);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() = default;

  // What its server does. Synchronizer explains these.

  void on_subscribed(bool is_depth_limited, TimePoint now);
  void on_entries(std::span<const Entry> entries);
  void on_snapshot_bytes(std::uint64_t bytes, std::optional<std::uint64_t> total);
  void on_reply_end(bool is_beside_a_source, TimePoint now);
  void on_answer(const ProbeAnswer& answer, TimePoint now);
  void on_relay_report(const protocol::RelayReport& report, TimePoint now) {
    relay_.emplace(report, *policy_, now);
  }
  /// Applies the rest of its last reply, if that has been put aside. Returns whether there was any.
  bool take_up_tail(bool is_beside_a_source, TimePoint now);

  // What the source does, for the other sessions.

  void follow_commit(const db::Difference& difference, bool is_by_a_new_source, TimePoint now);
  /// At this time it was alive, and had nothing more to say.
  void on_source_current(TimePoint as_of, TimePoint now);

  // What the decisions do.

  /// Keeps the evidence that depends on the time up to date.
  void watch(TimePoint now, Actions& actions);
  /// No timer ends a wait, only the answer to a probe. So a session that waits is probed on its clock's
  /// terms.
  void probe_while_waiting(TimePoint now, Actions& actions);
  void take_role(const Role& role, TimePoint now);
  /// Why the last answer about it was not clear, for people. Empty if it was.
  void on_truth_problem(std::string problem) { truth_problem_ = std::move(problem); }
  void on_staleness(std::optional<Staleness> staleness) { staleness_ = std::move(staleness); }
  /// For a standby: this many items have differed from the graph for some seconds.
  void on_lasting_differences(std::size_t count, TimePoint now);
  /// For a ruling that needs no commit.
  void accept(const Ruling& ruling, TimePoint now);
  /// Leaves in the stage what the ruling lets through.
  void prepare_commit(const Ruling& ruling, History& history, TimePoint now);
  /// Where its valid marker puts it, with the changes that it has received since the last call.
  std::optional<Position> take_position();
  void on_committed(const Ruling& ruling, TimePoint now);

  /// An operator's word, for the disputes that the operator was shown. It lapses as soon as they are others.
  Result<> grant_release(std::size_t deletes, const std::string& hold);
  /// Whether one stands. It applies once.
  bool take_release();

  [[nodiscard]] db::SyncStage& stage_to_commit() { return replica_.stage; }
  [[nodiscard]] Pulse& pulse() { return pulse_; }
  [[nodiscard]] Disputes& disputes() { return disputes_; }
  [[nodiscard]] Inquiry& inquiry() { return claim_.inquiry; }
  [[nodiscard]] ValueInquiry& value_inquiry() { return claim_.value_inquiry; }
  [[nodiscard]] InitialCheck& initial_check() { return claim_.initial_check; }

  // Who it is.

  [[nodiscard]] SessionId id() const { return id_; }
  [[nodiscard]] const std::string& server() const { return report_.server; }
  [[nodiscard]] TimePoint opened_at() const { return opened_at_; }
  /// Null in another role.
  template <class Kind>
  [[nodiscard]] const Kind* as() const {
    return std::get_if<Kind>(&role_);
  }
  [[nodiscard]] bool is_source() const { return as<Source>() != nullptr; }
  [[nodiscard]] bool is_standby() const { return as<Standby>() != nullptr; }
  [[nodiscard]] const Policy& policy() const { return *policy_; }
  [[nodiscard]] const Baseline& baseline() const { return *baseline_; }

  // What its server has said.

  [[nodiscard]] bool has_snapshot() const { return wait_.has_value(); }
  [[nodiscard]] bool is_reading() const { return is_reading_; }
  /// Only then may it be judged or committed: the snapshot is here and no reply is half read.
  [[nodiscard]] bool is_whole() const { return has_snapshot() && !is_reading_ && broken_limit_.empty(); }
  /// Which limit its stage has passed, if any. It then takes no more entries, and is never whole again.
  [[nodiscard]] const std::string& broken_limit() const { return broken_limit_; }
  [[nodiscard]] const db::SyncStage& stage() const { return replica_.stage; }
  [[nodiscard]] const protocol::MarkerWatch& marker_watch() const { return replica_.marker; }
  /// Only a valid one.
  [[nodiscard]] std::optional<Marker> marker() const { return replica_.marker.marker(); }
  [[nodiscard]] bool is_bare_root() const { return is_bare_root_; }
  /// Nothing unless it is a relay.
  [[nodiscard]] const std::optional<RelayWord>& relay() const { return relay_; }
  /// What a relay's graph has been confirmed by.
  [[nodiscard]] std::optional<Ground> relayed_ground() const {
    return relay_ ? relay_->ground : std::nullopt;
  }
  [[nodiscard]] bool is_a_cut_off_relay() const { return relay_ && relay_->is_cut_off; }
  [[nodiscard]] bool is_slow() const { return pulse_.is_slow(); }

  // The evidence, as of its last whole reply. Durations are readings of clock().

  [[nodiscard]] const Pulse& pulse() const { return pulse_; }
  [[nodiscard]] const Disputes& disputes() const { return disputes_; }
  [[nodiscard]] const DigestCheck& digest() const { return digest_; }
  [[nodiscard]] const Inquiry& inquiry() const { return claim_.inquiry; }
  [[nodiscard]] const ValueInquiry& value_inquiry() const { return claim_.value_inquiry; }
  [[nodiscard]] const InitialCheck& initial_check() const { return claim_.initial_check; }
  [[nodiscard]] const std::optional<Staleness>& staleness() const { return staleness_; }
  [[nodiscard]] const ListeningClock& clock() const { return wait_.value().clock; }
  [[nodiscard]] const Silence& silence() const { return wait_.value().silence; }
  /// Since when its marker has not been enough for what it lacks, which is now if that has only just begun.
  [[nodiscard]] Duration doubted_since(TimePoint now) const {
    return wait_.value().doubted_since.value_or(clock().reading(now));
  }
  /// Whether it has a marker that has not been shown to be early, and that the graph has not moved past.
  [[nodiscard]] bool marker_vouches() const { return lacking_at_marker_ && marker(); }
  /// Whether it would add or change items that it has had since before its marker.
  [[nodiscard]] bool brings_older_items() const { return changes_.brings_older_items(stage()); }
  [[nodiscard]] bool may_be_cut_off() const {
    return depth_ && depth_->reaches_the_limit() && !digest_.is_met();
  }
  /// Whether the gate has opened for it since its snapshot, or since its last purge.
  [[nodiscard]] bool is_confirmed() const { return claim_.is_confirmed; }
  /// Whether it has been purged, and not confirmed since.
  [[nodiscard]] bool is_purged() const { return purges_seen_ > 0 && !is_confirmed(); }
  [[nodiscard]] bool has_been_beside_a_source() const { return has_been_beside_a_source_; }
  [[nodiscard]] bool lacks_much() const { return lacks_much_; }
  /// Since when it has lacked something with no word from anyone.
  [[nodiscard]] std::optional<TimePoint> unexplained_since() const { return unexplained_since_; }
  /// Zero unless it is the standby.
  [[nodiscard]] std::size_t lasting_differences() const { return lasting_differences_; }
  /// Whether the source of truth has sided with it against the graph, and never with the graph against it.
  [[nodiscard]] bool is_proved_ahead() const;

  // Where it stands, as of its last ruling.

  [[nodiscard]] State state() const { return report_.state; }
  [[nodiscard]] bool is_synced() const { return state() == State::synced; }
  [[nodiscard]] bool is_waiting() const { return state() == State::waiting || state() == State::held; }
  /// As role.hpp has it.
  [[nodiscard]] bool is_working(TimePoint now) const;
  /// How many disputed and stale items a commit would leave, and one more if it would leave the server
  /// unconfirmed.
  [[nodiscard]] std::size_t doubts_after(const Ruling& ruling) const;
  /// That number. Nothing if the graph takes nothing from it.
  [[nodiscard]] std::optional<std::size_t> doubts() const { return doubts_; }
  /// Until when it is worth waiting for its next marker, or for a first answer, before another server is
  /// tried.
  [[nodiscard]] Deadline may_be_cleared_until() const;
  [[nodiscard]] bool is_ahead_of(const std::optional<Marker>& other) const;
  [[nodiscard]] bool is_ready_for_a_ruling() const;
  /// Whether a reply has ended since its last commit.
  [[nodiscard]] bool has_news() const { return has_news_; }
  [[nodiscard]] const std::string& truth_problem() const { return truth_problem_; }
  [[nodiscard]] const SessionStatus& last_report() const { return report_; }
  [[nodiscard]] SessionStatus report(TimePoint now) const;

 private:
  /// From the most that is forgotten to the least. Each begins a new wait.
  enum class Restart : std::uint8_t { snapshot_or_purge, mass_delete, new_role, more_missing };

  /// What lasts from the snapshot, or from a purge, until the next purge.
  struct Claim {
    bool is_confirmed = false;
    InitialCheck initial_check = {};
    Inquiry inquiry = {};
    ValueInquiry value_inquiry = {};
  };

  /// What lasts from one restart to the next.
  struct Wait {
    ListeningClock clock;
    Silence silence;
    std::optional<Duration> doubted_since = {};
  };

  void apply(const Entry& entry);
  void apply_tail();
  /// Brings the evidence up to date with a whole reply.
  void take_stock(bool is_beside_a_source, TimePoint now);
  void sort_differences(bool is_live, TimePoint now);
  void weigh_marker(bool is_refuted);
  void restart(Restart cause, TimePoint now);
  [[nodiscard]] bool leads() const {
    return !stage().pending().empty() || disputes_.lacking(db::Absence::live) > 0;
  }
  void enter(State state, std::string reason, TimePoint now);

  // For its whole life.
  SessionId id_;
  const Policy* policy_;
  const Baseline* baseline_;
  TimePoint opened_at_;
  Duration setup_limit_;
  Pulse pulse_;
  protocol::Replica replica_;
  Disputes disputes_{replica_.stage};
  ChangeTracker changes_;
  DigestCheck digest_;
  std::optional<DepthCheck> depth_;  ///< Only if its server limits the depth.
  std::optional<RelayWord> relay_;
  std::string broken_limit_;
  std::uint64_t purges_seen_ = 0;

  Role role_;
  Claim claim_;
  std::optional<Wait> wait_;

  // Of the reply that is being read.
  UnmarkedTail tail_;
  bool is_reading_ = false;
  bool has_new_marker_ = false;

  // As of the last whole reply, or the last commit of any session.
  bool is_bare_root_ = true;
  bool lacks_much_ = false;
  bool has_news_ = false;
  bool has_been_beside_a_source_ = false;
  std::optional<TimePoint> unexplained_since_;
  std::optional<std::size_t> lacking_at_marker_;  ///< Nothing once that marker vouches no longer.
  std::optional<TimePoint> has_live_deletes_since_;
  std::optional<Staleness> staleness_;
  std::size_t lasting_differences_ = 0;

  // As of the last ruling. Half a reply later its figures would be misleading.
  SessionStatus report_;
  std::string truth_problem_;
  std::optional<Duration> waits_until_;
  std::optional<std::size_t> doubts_;
  std::optional<std::string> released_hold_;
};

}  // namespace ifmap_v1::sync
