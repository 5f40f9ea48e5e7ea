#pragma once

#include <optional>
#include <string>
#include <utility>

#include "ifmap/protocol/replica.hpp"
#include "ifmap/sync/audit.hpp"
#include "ifmap/sync/census.hpp"
#include "ifmap/sync/change_tracker.hpp"
#include "ifmap/sync/digest_check.hpp"
#include "ifmap/sync/listening_clock.hpp"
#include "ifmap/sync/lockstep.hpp"
#include "ifmap/sync/policy.hpp"
#include "ifmap/sync/position.hpp"
#include "ifmap/sync/role.hpp"
#include "ifmap/sync/settling.hpp"
#include "ifmap/sync/unmarked_tail.hpp"

namespace ifmap_v1::sync {

/// One session's claim to be the graph, and the evidence that the gate weighs.
class Candidate {
 public:
  Candidate(db::Graph& graph, const Policy& policy, std::string server,
            const std::optional<protocol::MarkerWatch::Look>& last_look)
      : policy_{&policy}, server_{std::move(server)}, replica_{graph, policy.root, last_look} {}

  void on_entries(std::span<const Entry> entries);
  /// Which limit its stage has passed, if any. It then takes no more entries, and is never whole again.
  [[nodiscard]] const std::string& broken_limit() const { return broken_limit_; }
  /// Call it at the end of the snapshot, and of every later reply.
  void on_reply_end(TimePoint now);
  void on_answer(const ProbeAnswer& answer, TimePoint now);
  /// Applies the rest of its last reply, if that has been put aside. Returns whether there was any.
  bool take_up_tail(TimePoint now);

  /// Only then may it be judged or committed: the snapshot is here and no reply is half read.
  [[nodiscard]] bool is_whole() const { return has_snapshot() && !is_reading_ && broken_limit_.empty(); }
  [[nodiscard]] bool is_reading() const { return is_reading_; }
  [[nodiscard]] bool has_snapshot() const { return wait_.has_value(); }

  /// Whether a reply of its server has been open for longer than the probe timeout.
  [[nodiscard]] bool is_slow() const { return is_slow_; }
  void set_slow(bool is_slow) { is_slow_ = is_slow; }

  /// Whether the graph is deeper than its server lets a subscription reach.
  [[nodiscard]] bool is_too_shallow() const { return is_too_shallow_ && role_ != Role::source; }
  void set_too_shallow() { is_too_shallow_ = true; }

  [[nodiscard]] const Policy& policy() const { return *policy_; }
  [[nodiscard]] const std::string& server() const { return server_; }
  [[nodiscard]] const protocol::MarkerWatch& marker() const { return replica_.marker; }
  [[nodiscard]] const db::SyncStage& stage() const { return replica_.stage; }
  [[nodiscard]] DigestCheck& digest() { return digest_; }
  [[nodiscard]] const DigestCheck& digest() const { return digest_; }
  /// Apart from those that are kept.
  [[nodiscard]] std::size_t missing() const { return stage().pending().deleted; }
  [[nodiscard]] bool is_bare_root() const { return replica_.is_bare_root(); }
  [[nodiscard]] std::size_t visible_items() const {
    return stage().size() - stage().pending().added + missing();
  }
  /// Whether it would add or change items that it has had since before its marker.
  [[nodiscard]] bool brings_older_items() const { return changes_.brings_older_items(stage()); }

  // These need the snapshot. Their durations are readings of clock().

  [[nodiscard]] const ListeningClock& clock() const { return wait_.value().clock; }
  [[nodiscard]] const Settling& settling() const { return wait_.value().settling; }
  /// When it counts as settled, if nothing more happens. Nothing if there is nothing to wait for.
  [[nodiscard]] std::optional<Duration> settled_at() const;
  [[nodiscard]] bool is_settled(TimePoint now) const;
  /// When its hold time began, which is now if it has not yet.
  [[nodiscard]] Duration held_since(TimePoint now) const;
  void start_hold_time(TimePoint now) { wait_.value().held_since = held_since(now); }

  /// Having settled once, or having been released, confirms a server until it is purged.
  [[nodiscard]] bool needs_no_marker() const { return needs_no_marker_; }
  void confirm_without_marker(bool is_by_the_truth);
  [[nodiscard]] bool is_confirmed_by_the_truth() const { return is_confirmed_by_the_truth_; }

  // For a client with a source of truth.

  [[nodiscard]] Audit& audit() { return audit_; }
  [[nodiscard]] const Audit& audit() const { return audit_; }
  [[nodiscard]] Census& census() { return census_; }
  [[nodiscard]] const Census& census() const { return census_; }
  void set_need(Need need);
  [[nodiscard]] bool is_cleared_by_the_truth() const { return audit_.has_cleared() || census_.has_cleared(); }
  /// Whether the first answer about it is still to come.
  [[nodiscard]] bool may_soon_be_cleared() const { return audit_.is_pending() || census_.is_pending(); }
  /// Whether the graph has followed it since its last commit, with no purge and no wait. Its deletes are then
  /// news from the database. Those of any other commit are an audit's.
  [[nodiscard]] bool is_followed() const { return is_followed_; }
  /// What it has kept is missing again, for the next audit to judge.
  void stop_being_followed();
  /// For the commit of an audit.
  void keep_all_but_what_is_gone();
  /// For a source whose kept items are being asked about again.
  void give_up_what_is_gone();
  void forget_answers();
  /// For a standby. It is no worse than the source for lacking what that lacks too.
  void keep_as(const Candidate& source);
  void give_up_all_that_is_kept() { replica_.stage.stop_keeping(); }

  // For a session beside a source that goes on committing.

  struct OtherCommit {
    db::Difference difference;
    bool is_by_a_new_source = false;
  };

  /// From now on its writes are compared with the source's.
  void keep_in_step();
  /// For a source that steps down. It takes over what its successor knows of the two.
  void keep_in_step_with(Candidate& successor);
  [[nodiscard]] bool is_kept_in_step() const { return lockstep_.has_value(); }
  [[nodiscard]] Lockstep& lockstep() { return lockstep_.value(); }
  void follow_commit(const OtherCommit& commit, TimePoint now);
  [[nodiscard]] Lockstep::Comparison comparison() const;
  /// Whether it has been seen to be complete, and all that it lacks now it has deleted live since.
  [[nodiscard]] bool has_kept_up() const;
  /// A hold that is the gate's would stop the source too.
  [[nodiscard]] bool has_own_hold() const { return has_own_hold_; }
  void begin_own_hold() { has_own_hold_ = true; }
  /// Whether it has been purged, or has lost as much as if it had.
  [[nodiscard]] bool lacks_much() const;

  [[nodiscard]] Role role() const { return role_; }
  /// For a standby or a contender. Its waits begin anew.
  void take_role(Role role, TimePoint now);
  [[nodiscard]] db::SyncStage& stage_to_commit();
  void on_committed();
  /// Where its valid marker puts it, with the changes that it has received since the last call.
  std::optional<Position> take_position();

 private:
  /// It begins anew with the first reply after a commit.
  struct Wait {
    ListeningClock clock;
    Settling settling;
    std::optional<Duration> held_since = {};
    bool is_over = false;
  };

  void on_entry(const Entry& entry);
  void apply_tail();
  /// Brings the evidence up to date with the stage.
  void take_stock(TimePoint now);
  void start_waiting(TimePoint now);
  void start_over(TimePoint now);
  Settling start_settling(Duration reading);
  [[nodiscard]] bool has_new_mass_delete() const;

  const Policy* policy_;
  std::string server_;
  protocol::Replica replica_;
  ChangeTracker changes_;
  DigestCheck digest_;
  UnmarkedTail tail_;
  std::optional<Wait> wait_;
  std::optional<Lockstep> lockstep_;
  Audit audit_;
  Census census_;
  std::string broken_limit_;
  Role role_ = Role::contender;
  bool is_reading_ = false;
  bool is_slow_ = false;
  bool is_too_shallow_ = false;
  bool needs_no_marker_ = false;
  bool is_confirmed_by_the_truth_ = false;
  bool is_followed_ = false;
  bool has_own_hold_ = false;
  bool lacked_much_ = false;  ///< At the end of its last reply.
  std::uint64_t purges_seen_ = 0;
};

}  // namespace ifmap_v1::sync
