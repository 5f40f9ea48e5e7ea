#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <string_view>
#include <thread>

#include "base/time.hpp"

namespace ifmap_v1::db {

/// What the delivery thread has to do, in order. Thread-safe. Feeds share it, because they may outlive their
/// graph; what is posted after its end never runs.
class TaskQueue {
 public:
  using Task = std::function<void()>;

  explicit TaskQueue(std::function<void(std::string_view)> on_error) : on_error_{std::move(on_error)} {}

  void post(Task task);
  /// For a commit, which must not fail and has made its tasks beforehand. It leaves `tasks` empty.
  void post_deliveries(std::list<Task>& tasks) noexcept;
  /// Between the two, what is given to post() is set aside, so that it comes after the commit's deliveries.
  void begin_commit() noexcept;
  void end_commit() noexcept;
  /// When it is due it joins the end of the line, so no number of retries can keep other tasks out.
  void post_at(TimePoint due, Task task);
  /// The graph is about to go. From now on no task of post_at() becomes due, and no work queue goes on.
  void wind_down();
  [[nodiscard]] bool is_winding_down();

  /// Runs a task on the calling thread, and reports what it throws.
  void run_guarded(const Task& task);
  /// Tells the application's error handler, on the delivery thread.
  void report(std::string_view what);

  [[nodiscard]] bool is_run_by_this_thread();
  /// For a task that waits for something. False if the queue has been closed.
  bool pause(Duration duration);

  /// Returns once the queue is closed and empty.
  void run();
  void close(bool drop_the_rest);

 private:
  /// Empty at the end.
  Task next();

  std::function<void(std::string_view)> on_error_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::list<Task> tasks_;
  std::list<Task> set_aside_;
  std::multimap<TimePoint, std::list<Task>> later_;  ///< One in each list, which moves without allocating.
  std::thread::id worker_;
  bool is_in_commit_ = false;
  bool is_winding_down_ = false;
  bool is_closed_ = false;
};

}  // namespace ifmap_v1::db
