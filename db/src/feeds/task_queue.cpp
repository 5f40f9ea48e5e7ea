#include "db/src/feeds/task_queue.hpp"

#include <exception>
#include <string>

#include "db/src/versions/reader_id.hpp"

namespace ifmap_v1::db {

void TaskQueue::post(Task task) {
  {
    const std::lock_guard lock{mutex_};
    std::list<Task>& line = is_in_commit_ ? set_aside_ : tasks_;
    line.push_back(std::move(task));
  }
  wake_.notify_one();
}

void TaskQueue::post_deliveries(std::list<Task>& tasks) noexcept {
  {
    const std::lock_guard lock{mutex_};
    tasks_.splice(tasks_.end(), tasks);
  }
  wake_.notify_one();
}

void TaskQueue::begin_commit() noexcept {
  const std::lock_guard lock{mutex_};
  is_in_commit_ = true;
}

void TaskQueue::end_commit() noexcept {
  const std::lock_guard lock{mutex_};
  is_in_commit_ = false;
  if (set_aside_.empty()) return;
  tasks_.splice(tasks_.end(), set_aside_);
  wake_.notify_one();
}

void TaskQueue::post_at(TimePoint due, Task task) {
  std::list<Task> one{std::move(task)};
  const std::lock_guard lock{mutex_};
  later_.emplace(due, std::move(one));
  wake_.notify_one();
}

void TaskQueue::wind_down() {
  const std::lock_guard lock{mutex_};
  is_winding_down_ = true;
}

bool TaskQueue::is_winding_down() {
  const std::lock_guard lock{mutex_};
  return is_winding_down_;
}

void TaskQueue::run_guarded(const Task& task) {
  const FreshReader reader;
  try {
    task();
  } catch (const std::exception& error) {
    report(error.what());
  } catch (...) {
    report("an exception of unknown type");
  }
}

void TaskQueue::report(std::string_view what) {
  if (!on_error_) return;
  try {
    if (is_run_by_this_thread()) return on_error_(what);
    post([this, kept = std::string{what}] { report(kept); });
  } catch (...) {  // NOLINT(bugprone-empty-catch): the handler has thrown too, so nobody is left to tell
  }
}

bool TaskQueue::is_run_by_this_thread() {
  const std::lock_guard lock{mutex_};
  return worker_ == std::this_thread::get_id();
}

bool TaskQueue::pause(Duration duration) {
  std::unique_lock lock{mutex_};
  return !wake_.wait_for(lock, duration, [this] { return is_closed_; });
}

void TaskQueue::run() {
  {
    const std::lock_guard lock{mutex_};
    worker_ = std::this_thread::get_id();
  }
  while (const Task task = next()) run_guarded(task);
}

void TaskQueue::close(bool drop_the_rest) {
  std::list<Task> dropped_after_the_lock;
  const std::lock_guard lock{mutex_};
  is_closed_ = true;
  if (drop_the_rest) dropped_after_the_lock.swap(tasks_);
  wake_.notify_one();
}

TaskQueue::Task TaskQueue::next() {
  std::unique_lock lock{mutex_};
  while (!is_closed_) {
    if (is_winding_down_) later_.clear();
    while (!later_.empty() && later_.begin()->first <= Clock::now())
      tasks_.splice(tasks_.end(), later_.extract(later_.begin()).mapped());
    if (!tasks_.empty()) break;
    if (later_.empty()) {
      wake_.wait(lock);
    } else {
      wake_.wait_until(lock, later_.begin()->first);
    }
  }
  if (tasks_.empty()) {
    worker_ = {};  // Another thread may get the same id.
    return {};
  }
  Task task = std::move(tasks_.front());
  tasks_.pop_front();
  return task;
}

}  // namespace ifmap_v1::db
