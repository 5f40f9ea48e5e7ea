#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

#include "db/src/versions/versions.hpp"

namespace ifmap_v1::db {

/// Pins one version for each thread that has views open, so that its nested views see one state.
class Readers {
 public:
  explicit Readers(const Versions& versions) : versions_{&versions} {}

  /// Unlike a std::thread::id it is never used again, so no thread inherits the views of one that has ended.
  static std::uint64_t this_thread() {
    static std::atomic<std::uint64_t> last = 0;
    thread_local const std::uint64_t number = ++last;
    return number;
  }

  /// The store lasts until the thread's last leave().
  const Store& enter(std::uint64_t thread) {
    VersionPtr latest = versions_->latest();
    const std::lock_guard lock{mutex_};
    auto reader = std::ranges::find(readers_, thread, &Reader::thread);
    if (reader == readers_.end()) reader = readers_.insert(reader, {thread, std::move(latest)});
    ++reader->views;
    return reader->version->store();
  }

  void leave(std::uint64_t thread) {
    VersionPtr freed_after_the_lock;
    const std::lock_guard lock{mutex_};
    const auto reader = std::ranges::find(readers_, thread, &Reader::thread);
    if (--reader->views > 0) return;
    freed_after_the_lock = std::move(reader->version);
    readers_.erase(reader);
  }

 private:
  struct Reader {
    std::uint64_t thread;
    VersionPtr version;
    std::size_t views = 0;
  };

  const Versions* versions_;
  std::mutex mutex_;  ///< No writer takes it.
  std::vector<Reader> readers_;
};

}  // namespace ifmap_v1::db
