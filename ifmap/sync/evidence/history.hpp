#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "base/time.hpp"
#include "ifmap/sync/gate/verdict.hpp"

namespace ifmap_v1::sync {

/// The values, items and UUIDs that the graph has lately gained and lost, so that a server which brings a
/// lost one back is known to be in the past. It keeps the last 100,000 traits, which is about 50,000 changes.
class History {
 public:
  /// Numbers the commits. 0 stands for any before this process started.
  using Step = std::uint64_t;

  struct Record {
    Step step = 0;                        ///< That has written it or lost it.
    bool was_lost_by_the_source = false;  ///< And not only by the word of the source of truth.
    bool is_past = false;
    TimePoint at = {};
    /// A server only lacked it. It may be valid, so one that has it must not be taken for a late one.
    bool was_given_up = false;
  };

  History() = default;
  /// From a cache, which does not say when anything was written.
  History(std::span<const db::Trait> past, TimePoint saved_at);

  /// Call it just before the stage is committed, and before the deletes that `proof` covers are taken back
  /// into it. Unless the stage `moves_on`, its values may be older than those that they replace.
  void record(const db::SyncStage& stage, const Proof& proof, bool moves_on, TimePoint now);
  /// A dispute rests on these, so newer changes must not push them out.
  void pin(std::span<const db::Trait> traits) { pinned_.insert(traits.begin(), traits.end()); }
  void unpin_all() { pinned_.clear(); }

  [[nodiscard]] Step next_step() const { return step_ + 1; }
  [[nodiscard]] Record find(db::Trait trait) const;
  /// It may err towards yes.
  [[nodiscard]] bool was_written_since(db::Trait trait, TimePoint time) const;
  /// Oldest first.
  [[nodiscard]] std::vector<db::Trait> past() const;
  struct Turn {
    std::vector<db::Trait> lost;
    std::vector<db::Trait> written;
  };
  /// What the last record() has made past, and no longer past.
  [[nodiscard]] Turn last_turn() const;

 private:
  struct Event {
    db::Trait trait;
    Step step;
  };

  Record& note(db::Trait trait, TimePoint now);
  /// Null if a later event has changed it.
  [[nodiscard]] const Record* record_of(const Event& event) const;

  boost::unordered_flat_map<db::Trait, Record> records_;
  std::deque<Event> events_;
  boost::unordered_flat_set<db::Trait> pinned_;
  Step step_ = 0;
  TimePoint forgotten_until_ = TimePoint::min();
};

}  // namespace ifmap_v1::sync
