#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <new>
#include <thread>

#include "ifmap/client/commit_news.hpp"
#include "ifmap/sync/evidence/provenance.hpp"

namespace ifmap_v1::client {

/// Hands commits to a thread of its own, in order. A call that runs out of memory is repeated.
class CommitQueue {
 public:
  struct Commit {
    Edition edition;
    sync::Provenance provenance;  ///< As Baseline::last_commit().
  };

  explicit CommitQueue(std::function<void(const Commit&)> handle) : handle_{std::move(handle)} {}
  CommitQueue(const CommitQueue&) = delete;
  CommitQueue& operator=(const CommitQueue&) = delete;

  /// Handles what is left first.
  ~CommitQueue() {
    {
      const std::lock_guard lock{mutex_};
      is_closing_ = true;
    }
    changed_.notify_one();
    thread_.join();
  }

  /// While it is, the thread that adds may as well handle a commit itself.
  [[nodiscard]] bool is_idle() {
    const std::lock_guard lock{mutex_};
    return waiting_.empty();
  }

  void add(Commit commit) {
    {
      const std::lock_guard lock{mutex_};
      if (waiting_.size() >= most_waiting) merge_with_the_last(commit);
      waiting_.push_back(std::move(commit));
    }
    changed_.notify_one();
  }

 private:
  /// Each keeps a state of the graph alive.
  static constexpr std::size_t most_waiting = 2000;

  /// The graph's changes are kept, and the history of the earlier commit is not.
  void merge_with_the_last(Commit& commit) {
    waiting_.pop_back();
    if (auto& position = commit.provenance.position) position = {position->marker};
  }

  bool attempt(const Commit& commit) {
    try {
      handle_(commit);
      return true;
    } catch (const std::bad_alloc&) {
      std::this_thread::sleep_for(std::chrono::milliseconds{10});
      return false;
    }
  }

  void run() {
    std::unique_lock lock{mutex_};
    while (true) {
      changed_.wait(lock, [this] { return !waiting_.empty() || is_closing_; });
      if (waiting_.empty()) return;
      const Commit& commit = waiting_.front();
      lock.unlock();
      const bool is_done = attempt(commit);
      lock.lock();
      if (is_done || is_closing_) waiting_.pop_front();
    }
  }

  std::function<void(const Commit&)> handle_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Commit> waiting_;
  bool is_closing_ = false;
  std::thread thread_{[this] { run(); }};
};

}  // namespace ifmap_v1::client
