#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <mutex>

#include "db/src/feeds/change_reader.hpp"
#include "db/src/feeds/task_queue.hpp"

namespace ifmap_v1::db {

/// The receiving end of one Feed. It collects what edits offer, and delivers it when the consumer is free.
class Subscriber : public std::enable_shared_from_this<Subscriber> {
 public:
  Subscriber(Consumer consumer, std::shared_ptr<TaskQueue> queue);

  [[nodiscard]] bool has_ended() const { return has_ended_; }
  [[nodiscard]] bool wants_properties() const { return wants_properties_; }

  /// Gets the memory for the next offer, while an edit can still fail.
  void make_room(std::size_t touches);
  /// Never waits for the callback.
  void offer(Touches touches, const VersionPtr& before, const VersionPtr& after) noexcept;
  /// Waits for a callback that is running on another thread.
  void end();

 private:
  // These need `mutex_`.
  [[nodiscard]] bool ask_executor() noexcept;
  void ask_executor_later();

  void take_turn_on_delivery_thread();
  void deliver();
  void deliver_backlog(const Consumer& consumer);
  void deliver_what_is_taken(const Consumer& consumer);

  std::shared_ptr<TaskQueue> queue_;
  bool wants_properties_;
  std::atomic<bool> has_ended_ = false;

  std::recursive_mutex delivering_;  ///< Guards the two below.
  std::shared_ptr<const Consumer> consumer_;
  std::optional<ChangeReader> taken_;

  std::mutex mutex_;  ///< Guards the rest.
  Executor executor_;
  std::exception_ptr refusal_;  ///< What the executor has last thrown.
  std::list<TaskQueue::Task> next_turn_;
  Backlog backlog_;
  bool is_scheduled_ = false;
};

}  // namespace ifmap_v1::db
