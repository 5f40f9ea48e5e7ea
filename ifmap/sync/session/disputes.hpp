#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "ifmap/source_of_truth.hpp"
#include "ifmap/sync/evidence/history.hpp"
#include "ifmap/sync/evidence/listening_clock.hpp"
#include "ifmap/sync/gate/verdict.hpp"

namespace ifmap_v1::sync {

/// The items that a server would delete, or take back to an earlier state, with what is known of each. They
/// are set aside in its stage, so a commit takes everything else, and takes no longer for them.
class Disputes {
 public:
  /// How the differences that are not sorted yet have come about.
  struct Origin {
    /// In a live reply, from a server whose word counts.
    bool is_live = false;
    /// The same, and it does not lack so much that its deletes are held.
    bool believes_deletes = false;
    /// From this step on, this very session has made the graph's history.
    std::optional<History::Step> followed_since = {};
    /// There is a graph to protect, and a source of truth to ask about what returns or has not come live.
    bool can_be_verified = false;
  };

  explicit Disputes(db::SyncStage& stage) : stage_{&stage} {}

  /// Withholds the new revisions that go back, or may, or that take values out of a bag.
  void sort_revisions(const Origin& origin, const History& history, TimePoint now);
  /// From when on the answer to a probe would show that the replays have stood. Nothing if none would.
  [[nodiscard]] Deadline probe_due() const;
  void on_answer(const ProbeAnswer& answer);
  void reclassify(db::Absence from, db::Absence to) { stage_->reclassify(from, to); }
  void reclassify(const db::Item& item, db::Absence to) { stage_->reclassify(item, to); }
  /// So that the source of truth is asked about live changes too.
  void doubt_pending_revisions() { stage_->withhold_pending(db::Objection::unverified); }
  /// Takes the word of the source of truth on a withheld value, and returns whether that has cleared it. The
  /// source of truth may not have heard of what the graph has lost since `heard_until`.
  bool on_currency(const db::Item& item, Currency currency, const History& history, TimePoint heard_until);
  /// Makes what `proof` covers part of the next commit, and records that in the history. `may_be_ahead` says
  /// that the server may have newer values than the graph, even if it has some earlier ones.
  void settle(const Proof& proof, bool may_be_ahead, History& history, TimePoint now);
  /// The traits that disputes have come to rest on since the last call.
  std::vector<db::Trait> take_returned_traits() { return std::exchange(returned_, {}); }

  [[nodiscard]] const db::SyncStage& stage() const { return *stage_; }
  [[nodiscard]] std::size_t lacking(db::Absence absence) const { return stage_->missing(absence); }
  [[nodiscard]] std::size_t earlier_states() const { return stage_->withheld(db::Objection::earlier_state); }
  [[nodiscard]] std::size_t replays() const { return stage_->withheld(db::Objection::replay); }
  [[nodiscard]] std::size_t unverified() const { return stage_->withheld(db::Objection::unverified); }
  [[nodiscard]] std::size_t smaller_bags() const { return stage_->withheld(db::Objection::smaller_bag); }
  /// What a wait is for.
  [[nodiscard]] std::size_t awaited() const { return lacking(db::Absence::awaited) + smaller_bags(); }
  /// What is lacking with no word from anyone.
  [[nodiscard]] std::size_t unexplained() const { return awaited() + lacking(db::Absence::recent); }
  [[nodiscard]] std::size_t known_to_be_gone() const {
    return lacking(db::Absence::gone) + lacking(db::Absence::confirmed);
  }
  [[nodiscard]] std::size_t not_known_to_be_gone() const;
  [[nodiscard]] std::size_t unproven_deletes() const {
    return not_known_to_be_gone() - lacking(db::Absence::unattached);
  }
  /// Whether a commit with this proof would change the graph.
  [[nodiscard]] bool has_changes_for(const Proof& proof) const;
  /// How many would stay open after it. Live deletes, replays and unverified revisions are about to be
  /// settled, and unattached items speak against no server, so those do not count.
  [[nodiscard]] std::size_t open_after(const Proof& proof) const;

 private:
  std::optional<db::Objection> objection_to(const db::Revision& revision, const Origin& origin,
                                            const History& history);
  [[nodiscard]] bool believes_replays(const Proof& proof) const {
    return proof.of_earlier_states || has_replay_ended_;
  }

  db::SyncStage* stage_;
  std::vector<db::Trait> returned_;
  TimePoint replay_ends_at_;
  bool lags_ = false;
  bool is_refilling_ = false;  ///< It has brought back what was given up, and has only added since.
  bool has_replay_ended_ = false;
};

}  // namespace ifmap_v1::sync
