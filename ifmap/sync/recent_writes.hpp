#pragma once

#include <deque>
#include <unordered_set>

#include "base/time.hpp"
#include "db/internal/sync_stage.hpp"

namespace ifmap_v1::sync {

/// The items that commits have added or changed within a window of time. It may err by including others.
class RecentWrites {
 public:
  explicit RecentWrites(Duration window) : window_{window} {}

  /// Call it just before the stage is committed.
  void add(const db::SyncStage& stage, TimePoint now);
  /// Call it before contains().
  void forget_old(TimePoint now);
  [[nodiscard]] bool contains(const db::Item& item) const;

 private:
  struct Written {
    std::size_t hash;
    TimePoint at;
  };

  Duration window_;
  std::deque<Written> in_order_;
  std::unordered_multiset<std::size_t> hashes_;
  Deadline overflowed_at_;  ///< There were too many to keep, so every item counts as written then.
};

}  // namespace ifmap_v1::sync
