#include "db/src/dispatcher.hpp"

#include <condition_variable>
#include <deque>
#include <exception>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace ifmap_v1::db {
namespace {

/// Returns what the task threw, if it did.
std::optional<std::string> attempt(const std::function<void()>& task) {
  try {
    task();
    return std::nullopt;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an exception of unknown type";
  }
}

}  // namespace

struct Dispatcher::Queue {
  std::function<void(std::string_view)> on_error;
  std::mutex mutex;
  std::condition_variable wake;
  std::deque<std::function<void()>> tasks;
  std::multimap<TimePoint, std::function<void()>> later;
  std::thread::id worker;  ///< Kept here because tasks may ask for it while the thread is being joined.
  bool closed = false;

  /// Empty once the queue is closed and drained.
  std::function<void()> next() {
    std::unique_lock lock{mutex};
    while (!closed) {
      if (!later.empty() && later.begin()->first <= Clock::now())
        return std::move(later.extract(later.begin()).mapped());
      if (!tasks.empty()) break;
      if (later.empty()) {
        wake.wait(lock);
      } else {
        wake.wait_until(lock, later.begin()->first);
      }
    }
    if (tasks.empty()) return {};
    std::function<void()> task = std::move(tasks.front());
    tasks.pop_front();
    return task;
  }

  void run() {
    while (const std::function<void()> task = next()) {
      if (const std::optional<std::string> thrown = attempt(task)) report(*thrown);
    }
  }

  /// The handler may throw too, and there is nobody left to tell.
  void report(const std::string& what) const {
    if (on_error) attempt([&] { on_error(what); });
  }

  void push(std::function<void()> task) {
    const std::lock_guard lock{mutex};
    tasks.push_back(std::move(task));
    wake.notify_one();
  }
};

Dispatcher::Dispatcher(std::function<void(std::string_view)> on_error) : queue_{std::make_shared<Queue>()} {
  queue_->on_error = std::move(on_error);
}

Dispatcher::~Dispatcher() {
  const bool from_a_task = thread_.get_id() == std::this_thread::get_id();
  {
    const std::lock_guard lock{queue_->mutex};
    queue_->closed = true;
    if (from_a_task) queue_->tasks.clear();
  }
  queue_->wake.notify_one();
  if (from_a_task) thread_.detach();
  if (thread_.joinable()) thread_.join();
}

std::function<void(const std::function<void()>&)> Dispatcher::guard() {
  start();
  return [queue = queue_](const std::function<void()>& task) {
    if (auto thrown = attempt(task))
      queue->push([&target = *queue, what = std::move(*thrown)] { target.report(what); });
  };
}

void Dispatcher::drain() {
  {
    const std::lock_guard lock{queue_->mutex};
    if (queue_->worker == std::thread::id{} || queue_->worker == std::this_thread::get_id()) return;
  }
  const auto reached = std::make_shared<std::promise<void>>();
  const std::future<void> done = reached->get_future();
  post([reached] { reached->set_value(); });
  done.wait();
}

void Dispatcher::post(std::function<void()> task) {
  if (!task) return;
  start();
  queue_->push(std::move(task));
}

void Dispatcher::post_after(Duration delay, std::function<void()> task) {
  start();
  const std::lock_guard lock{queue_->mutex};
  queue_->later.emplace(Clock::now() + delay, std::move(task));
  queue_->wake.notify_one();
}

void Dispatcher::start() {
  const std::lock_guard lock{queue_->mutex};
  if (queue_->worker != std::thread::id{}) return;
  thread_ = std::thread{[queue = queue_] { queue->run(); }};
  queue_->worker = thread_.get_id();
}

}  // namespace ifmap_v1::db
