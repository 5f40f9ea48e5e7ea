#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <set>
#include <string>

#include "db/internal/pinned.hpp"
#include "ifmap/client/publishers.hpp"
#include "ifmap/db/stage.hpp"

namespace ifmap_v1::client {

/// A commit that has changed the graph.
struct CommitNews {
  db::Pinned before;
  db::Pinned after;
  db::Difference difference;
  std::chrono::system_clock::time_point at;
  std::string server;
  Publishers publishers;
};

/// Those who hear of each commit. A feed would not do: it merges commits, and knows neither their servers nor
/// their publishers.
class CommitListeners {
 public:
  /// It runs on the client's own thread, and must not block.
  using Listener = std::function<void(const CommitNews&)>;

  void add(const Listener& listener) {
    const std::lock_guard lock{mutex_};
    listeners_.insert(&listener);
  }

  void remove(const Listener& listener) {
    const std::lock_guard lock{mutex_};
    listeners_.erase(&listener);
  }

  [[nodiscard]] bool empty() const {
    const std::lock_guard lock{mutex_};
    return listeners_.empty();
  }

  void tell(const CommitNews& news) const {
    const std::lock_guard lock{mutex_};
    for (const Listener* listener : listeners_) (*listener)(news);
  }

 private:
  mutable std::mutex mutex_;
  std::set<const Listener*> listeners_;
};

}  // namespace ifmap_v1::client
