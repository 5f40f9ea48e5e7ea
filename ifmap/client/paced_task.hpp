#pragma once

#include <algorithm>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <new>
#include <thread>
#include <utility>

#include "base/time.hpp"

namespace ifmap_v1::client {

/// Runs a slow task on a thread of its own whenever it has been asked for, but at most once an interval, and
/// for at most a tenth of the time. A run that returns false, or runs out of memory, is asked for again.
class PacedTask {
 public:
  PacedTask(Duration interval, std::function<bool()> task) : interval_{interval}, task_{std::move(task)} {}
  PacedTask(const PacedTask&) = delete;
  PacedTask& operator=(const PacedTask&) = delete;

  /// Makes one last run, at once, if one has been asked for.
  ~PacedTask() {
    raise(is_closing_);
    thread_.join();
  }

  void ask() { raise(is_asked_); }
  /// Until the first run has ended, well or not.
  void ask_and_wait() {
    ask();
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [this] { return has_run_; });
  }

 private:
  void raise(bool& flag) {
    const std::lock_guard lock{mutex_};
    if (!std::exchange(flag, true)) changed_.notify_all();
  }

  bool attempt() {
    try {
      return task_();
    } catch (const std::bad_alloc&) {
      return false;
    }
  }

  void run() {
    std::unique_lock lock{mutex_};
    for (bool is_last = false; !is_last;) {
      changed_.wait(lock, [this] { return is_asked_ || is_closing_; });
      if (!is_asked_) return;
      is_asked_ = false;
      is_last = is_closing_;

      lock.unlock();
      const TimePoint began = Clock::now();
      const bool succeeded = attempt();
      const Duration rest = std::max(interval_, 9 * (Clock::now() - began));
      lock.lock();
      is_asked_ = is_asked_ || !succeeded;
      has_run_ = true;
      changed_.notify_all();
      changed_.wait_for(lock, rest, [this] { return is_closing_; });
    }
  }

  Duration interval_;
  std::function<bool()> task_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_asked_ = false;
  bool is_closing_ = false;
  bool has_run_ = false;
  std::thread thread_{[this] { run(); }};
};

}  // namespace ifmap_v1::client
