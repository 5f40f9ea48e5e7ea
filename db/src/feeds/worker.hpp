#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <mutex>

#include "base/backoff.hpp"
#include "db/src/feeds/health_board.hpp"
#include "db/src/feeds/task_queue.hpp"

namespace ifmap_v1::db {

/// What a feed and a work queue have in common. Each takes turns, one at a time, on the application's
/// executor or else on the delivery thread, and calls the application in them.
class Worker : public std::enable_shared_from_this<Worker> {
 public:
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  virtual ~Worker() = default;

  [[nodiscard]] bool has_ended() const { return has_ended_; }
  /// Waits for a turn that is running on another thread.
  void end();

  [[nodiscard]] bool belongs_to(const GraphState& graph) const;
  [[nodiscard]] bool wait_until_synced(std::chrono::milliseconds timeout) const;

 protected:
  /// Throws std::invalid_argument for bad options. `reach` is null unless it is a subgraph.
  Worker(GraphState& graph, FeedOptions options, std::shared_ptr<const Reach> reach);

  /// Returns when it wants another turn, even if it is not woken. If memory runs out it is called again.
  virtual Deadline take_turn() = 0;
  /// Destroys all that belongs to the application. No turn will follow, but one may be the caller.
  virtual void let_go() = 0;

  /// Gets the memory for the next wake(), which then cannot fail.
  void prepare_to_wake();
  /// A turn will begin after this call. It never waits for one.
  void wake();

  /// What a call has thrown, if it has.
  using Problem = std::optional<std::string>;
  /// Runs the application's code. A problem is counted, and logged unless it is that of the try before.
  Problem call(const TaskQueue::Task& task, const Problem& last_try, std::string_view key = {}) noexcept;

  [[nodiscard]] bool is_graph_going() const { return queue_->is_winding_down(); }
  [[nodiscard]] bool retries() const { return retries_; }
  [[nodiscard]] Backoff fresh_backoff() const { return fresh_backoff_; }
  static TimePoint next_try(Backoff& backoff);

  [[nodiscard]] HealthBoard::Entry& health() { return health_; }

 private:
  // These need `mutex_`.
  void prepare_next_turn();
  [[nodiscard]] bool ask_executor() noexcept;
  void ask_executor_later();

  void on_delivery_thread();
  void on_timer();
  void run_turn();
  void set_timer(Deadline due);
  std::string complain(const Problem& last_try, std::string_view key, std::string_view what) noexcept;

  bool retries_;
  Backoff fresh_backoff_;
  std::shared_ptr<TaskQueue> queue_;
  HealthBoard::Entry health_;
  std::atomic<bool> has_ended_ = false;

  std::recursive_mutex in_turn_;
  Deadline timer_;  ///< The last that was set. Only turns use it.

  std::mutex mutex_;  ///< Guards the rest.
  Executor executor_;
  std::exception_ptr refusal_;  ///< What the executor has last thrown.
  std::list<TaskQueue::Task> next_turn_;
  bool is_scheduled_ = false;
};

}  // namespace ifmap_v1::db
