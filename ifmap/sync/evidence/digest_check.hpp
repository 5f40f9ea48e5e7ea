#pragma once

#include <optional>

#include "ifmap/protocol/replica.hpp"
#include "ifmap/sync/actions.hpp"
#include "ifmap/sync/evidence/listening_clock.hpp"

namespace ifmap_v1::sync {

/// Compares what a session has with the digest in its marker, and tells a batch that is still on its way from
/// a fault. Its answers are as of the last whole reply.
class DigestCheck {
 public:
  explicit DigestCheck(db::Digest tolerated) : tolerated_{tolerated} {}

  /// For an entry that has been applied. Returns whether it is a marker whose digest is met.
  bool on_live_entry(const Entry& entry, const protocol::Replica& replica);
  /// Call it after each whole reply.
  void observe(const protocol::Replica& replica, TimePoint now);
  void on_answer(const ProbeAnswer& answer, TimePoint now);
  /// Ends the grace when it is due.
  void watch_grace(TimePoint now, Actions& actions);
  /// For a release. The present difference from the digest passes, and no other does, until it has gone.
  void tolerate();
  [[nodiscard]] db::Digest tolerated() const { return tolerated_; }

  // Without a digest neither holds.
  [[nodiscard]] bool is_met() const { return is_met_; }
  [[nodiscard]] bool fails() const { return mismatch_.has_value(); }

  /// Whether it has only just begun to fail. A batch is then likely to be on its way.
  [[nodiscard]] bool is_within_grace() const { return mismatch_ && !mismatch_->has_lasted; }
  [[nodiscard]] Deadline grace_ends() const;
  /// The same, if it was met before that. The session then keeps its last verdict.
  [[nodiscard]] bool is_between_markers() const { return is_within_grace() && mismatch_->follows_a_match; }

  /// Whether a new snapshot might match. It is not so while a long batch is arriving.
  [[nodiscard]] bool suspects_a_lost_change() const;

 private:
  struct Mismatch {
    TimePoint since;
    bool follows_a_match = false;
    db::Digest difference = {};
    bool has_lasted = false;
    bool has_fallen_silent = false;
  };

  /// Nothing if there is no digest, or if it is met.
  [[nodiscard]] std::optional<db::Digest> difference_in(const protocol::Replica& replica) const;

  std::optional<Mismatch> mismatch_;
  db::Digest tolerated_;
  bool is_met_ = false;
  bool has_unmet_marker_ = false;  ///< One has come live, and nothing has matched since.
  bool has_new_entries_ = false;
  std::optional<TimePoint> changed_at_;  ///< Nothing while it has only its snapshot.
};

}  // namespace ifmap_v1::sync
