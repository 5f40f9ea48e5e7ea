#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <utility>

#include "ifmap/client/commit_news.hpp"

namespace ifmap_v1::client {

/// It runs on the client's own thread, and must not block.
using OnCommit = std::function<void(const CommitNews&)>;

/// Those who hear of each commit: the cache, the relay and the list of recent changes. A feed would not do.
/// It gives changes and not states, merges commits, and knows neither their servers nor their publishers.
class CommitListeners {
 public:
  /// `on_added` runs on the thread that adds a listener.
  explicit CommitListeners(std::function<void()> on_added = [] {}) : on_added_{std::move(on_added)} {}

  [[nodiscard]] bool empty() const {
    const std::lock_guard lock{mutex_};
    return listeners_.empty();
  }

  void tell(const CommitNews& news) const {
    const std::lock_guard lock{mutex_};
    for (const OnCommit* listener : listeners_) (*listener)(news);
  }

 private:
  friend class CommitListener;

  std::function<void()> on_added_;
  mutable std::mutex mutex_;
  std::set<const OnCommit*> listeners_;
};

/// Hears of each commit while it lives. If the client has a graph already, it soon hears of that, as a commit
/// with an empty difference. The client must outlive it.
class CommitListener {
 public:
  CommitListener(CommitListeners& all, OnCommit on_commit) : all_{&all}, on_commit_{std::move(on_commit)} {
    // In this order, a failure leaves nothing listed, and the lock keeps the news from coming too early.
    const std::lock_guard lock{all_->mutex_};
    all_->on_added_();
    all_->listeners_.insert(&on_commit_);
  }
  CommitListener(const CommitListener&) = delete;
  CommitListener& operator=(const CommitListener&) = delete;

  ~CommitListener() {
    const std::lock_guard lock{all_->mutex_};
    all_->listeners_.erase(&on_commit_);
  }

 private:
  CommitListeners* all_;
  OnCommit on_commit_;
};

}  // namespace ifmap_v1::client
