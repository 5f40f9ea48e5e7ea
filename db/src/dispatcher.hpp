#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <thread>

#include "base/time.hpp"

namespace ifmap_v1::db {

/// The thread that runs the application's callbacks, in order. It starts with the first task.
class Dispatcher {
 public:
  explicit Dispatcher(std::function<void(std::string_view)> on_error);
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;
  /// Runs what is queued first. If a task is what destroys it, the rest is dropped.
  ~Dispatcher();

  void post(std::function<void()> task);
  /// Unlike the others, it is dropped if we are destroyed before it is due.
  void post_after(Duration delay, std::function<void()> task);
  /// Runs a task on the calling thread, and reports what it throws on ours. It may outlive us.
  [[nodiscard]] std::function<void(const std::function<void()>&)> guard();
  /// Waits for the tasks posted so far, unless one of them is the caller.
  void drain();

 private:
  void start();

  struct Queue;
  std::shared_ptr<Queue> queue_;
  std::thread thread_;
};

}  // namespace ifmap_v1::db
