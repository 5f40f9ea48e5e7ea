#pragma once

#include <atomic>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "db/src/store/store.hpp"

namespace ifmap_v1::db {

/// Frees each block once no live version reads it. Thread-safe.
///
/// A block that was born in version 3 and retired by the edit that made version 8 is read by 3 to 7. It waits
/// with the newest of those that lives, and moves to the next older one when that dies. So a view that stays
/// open keeps one copy of the graph at most, however many commits follow.
class Reclaimer {
 public:
  /// In lots, which change hands without allocating.
  using Retired = std::list<std::vector<Block*>>;

  Reclaimer() = default;
  Reclaimer(const Reclaimer&) = delete;
  Reclaimer& operator=(const Reclaimer&) = delete;
  /// Frees the newest store, which nothing has retired.
  ~Reclaimer();

  void on_born(Epoch version);
  /// `version` lives, and `successor` has all its blocks but the retired ones.
  void on_succeeded(Epoch version, const Store& successor, Retired retired) noexcept;
  void on_died(Epoch version) noexcept;

  /// Of the blocks that only old versions read.
  [[nodiscard]] std::size_t retired_memory() const { return retired_memory_; }

 private:
  [[nodiscard]] std::optional<Epoch> newest_before(Epoch version) const;
  void free_all_unread(Retired& retired, std::optional<Epoch> reader) noexcept;

  std::atomic<std::size_t> retired_memory_ = 0;
  std::mutex mutex_;
  std::map<Epoch, Retired> live_;
  Store newest_;
};

}  // namespace ifmap_v1::db
