#include "db/src/view_lock.hpp"

#include <algorithm>

namespace ifmap_v1::db {

void ViewLock::lock_shared(std::thread::id reader) {
  std::unique_lock lock{mutex_};
  const bool reentrant = std::ranges::find(readers_, reader) != readers_.end();
  writer_gone_.wait(lock, [&] { return reentrant || !writer_; });
  readers_.push_back(reader);
}

void ViewLock::unlock_shared(std::thread::id reader) {
  const std::lock_guard lock{mutex_};
  readers_.erase(std::ranges::find(readers_, reader));
  if (writer_ && readers_.empty()) readers_gone_.notify_one();
}

bool ViewLock::is_read_by(std::thread::id reader) {
  const std::lock_guard lock{mutex_};
  return std::ranges::find(readers_, reader) != readers_.end();
}

bool ViewLock::try_lock_for(std::chrono::milliseconds patience) {
  std::unique_lock lock{mutex_};
  const auto deadline = std::chrono::steady_clock::now() + patience;
  if (!writer_gone_.wait_until(lock, deadline, [this] { return !writer_; })) return false;
  writer_ = true;
  if (readers_gone_.wait_until(lock, deadline, [this] { return readers_.empty(); })) return true;
  writer_ = false;
  writer_gone_.notify_all();
  return false;
}

void ViewLock::unlock() {
  const std::lock_guard lock{mutex_};
  writer_ = false;
  writer_gone_.notify_all();
}

}  // namespace ifmap_v1::db
