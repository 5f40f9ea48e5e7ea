#pragma once

#include <deque>

#include <gtest/gtest.h>

#include "ifmap/db/graph.hpp"
#include "tests/support/observed.hpp"

namespace ifmap_v1::test {

/// Runs a feed's tasks on the test's own thread, and only when the test says so.
class ManualExecutor {
 public:
  db::Executor get() {
    return [this](std::function<void()> task) {
      tasks_.change([&](Tasks& tasks) { tasks.push_back(std::move(task)); });
    };
  }

  /// Waits for one, such as a retry that a timer queues. Empty if none comes.
  std::function<void()> take_next() {
    std::function<void()> task;
    if (!tasks_.becomes([](const Tasks& tasks) { return !tasks.empty(); })) return task;
    tasks_.change([&](Tasks& tasks) {
      task = std::move(tasks.front());
      tasks.pop_front();
    });
    return task;
  }

  /// Those that are queued, and those that they queue.
  void run_queued() {
    while (!tasks_.get().empty()) take_next()();
  }

  [[nodiscard]] bool run_until(const std::function<bool()>& holds) {
    while (!holds()) {
      const std::function<void()> task = take_next();
      if (!task) return false;
      task();
    }
    return true;
  }

 private:
  using Tasks = std::deque<std::function<void()>>;

  Observed<Tasks> tasks_;
};

}  // namespace ifmap_v1::test
