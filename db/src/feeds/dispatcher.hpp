#pragma once

#include <memory>
#include <mutex>
#include <thread>

#include "db/src/feeds/task_queue.hpp"

namespace ifmap_v1::db {

/// The thread that runs the application's callbacks. A graph that has none never starts it.
class Dispatcher {
 public:
  explicit Dispatcher(std::function<void(std::string_view)> on_error)
      : queue_{std::make_shared<TaskQueue>(std::move(on_error))} {}
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;
  /// Runs what is queued first. If a task is what destroys it, the rest is dropped.
  ~Dispatcher();

  [[nodiscard]] TaskQueue& queue() { return *queue_; }
  /// Starts the thread unless it runs, and returns its queue.
  const std::shared_ptr<TaskQueue>& start();
  /// Waits for the tasks posted so far, unless one of them is the caller.
  void drain();

 private:
  std::shared_ptr<TaskQueue> queue_;
  std::mutex starting_;
  bool has_started_ = false;  ///< Tasks may ask while the thread is being joined.
  std::thread thread_;
};

}  // namespace ifmap_v1::db
