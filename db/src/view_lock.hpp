#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace ifmap_v1::db {

/// A lock for many readers and one writer at a time. Unlike std::shared_mutex it is re-entrant for readers,
/// and a waiting writer holds new readers back, so busy readers cannot starve it.
class ViewLock {
 public:
  void lock_shared(std::thread::id reader);
  void unlock_shared(std::thread::id reader);
  [[nodiscard]] bool is_read_by(std::thread::id reader);

  /// Giving up lets the held-back readers in, so one stuck view does not stop all the others.
  bool try_lock_for(std::chrono::milliseconds patience);
  void unlock();

 private:
  std::mutex mutex_;
  std::condition_variable readers_gone_;
  std::condition_variable writer_gone_;
  std::vector<std::thread::id> readers_;  ///< One entry for each open view.
  bool writer_ = false;                   ///< Writing, or waiting to.
};

}  // namespace ifmap_v1::db
