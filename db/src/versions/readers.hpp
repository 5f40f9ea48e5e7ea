#pragma once

#include <algorithm>
#include <mutex>
#include <vector>

#include "db/src/versions/reader_id.hpp"
#include "db/src/versions/versions.hpp"

namespace ifmap_v1::db {

/// Pins one version for each reader that has views open, so that its nested views see one state.
class Readers {
 public:
  explicit Readers(const Versions& versions) : versions_{&versions} {}

  /// The store lasts until that reader's last leave().
  const Store& enter(ReaderId id) {
    VersionPtr latest = versions_->latest();
    const std::lock_guard lock{mutex_};
    auto reader = std::ranges::find(readers_, id, &Reader::id);
    if (reader == readers_.end()) reader = readers_.insert(reader, {id, std::move(latest)});
    ++reader->views;
    return reader->version->store();
  }

  void leave(ReaderId id) {
    VersionPtr freed_after_the_lock;
    const std::lock_guard lock{mutex_};
    const auto reader = std::ranges::find(readers_, id, &Reader::id);
    if (--reader->views > 0) return;
    freed_after_the_lock = std::move(reader->version);
    readers_.erase(reader);
  }

 private:
  struct Reader {
    ReaderId id;
    VersionPtr version;
    std::size_t views = 0;
  };

  const Versions* versions_;
  std::mutex mutex_;  ///< No writer takes it.
  std::vector<Reader> readers_;
};

}  // namespace ifmap_v1::db
