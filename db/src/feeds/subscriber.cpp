#include "db/src/feeds/subscriber.hpp"

#include <algorithm>
#include <new>
#include <utility>

namespace ifmap_v1::db {
namespace {

constexpr std::chrono::milliseconds retry_delay{100};

}  // namespace

Subscriber::Subscriber(Consumer consumer, std::shared_ptr<TaskQueue> queue)
    : queue_{std::move(queue)},
      wants_properties_{consumer.only_changed_properties},
      executor_{std::exchange(consumer.executor, {})} {
  consumer_ = std::make_shared<const Consumer>(std::move(consumer));
}

void Subscriber::make_room(std::size_t touches) {
  const std::lock_guard lock{mutex_};
  if (next_turn_.empty()) {
    next_turn_.emplace_back([weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->take_turn_on_delivery_thread();
    });
  }
  Touches& waiting = backlog_.touches;
  if (!backlog_.before || waiting.size() + touches <= waiting.capacity()) return;
  // Merging whenever they have doubled keeps a slow consumer's memory bounded, at a constant cost for each.
  merge(waiting);
  waiting.reserve(2 * (waiting.size() + touches));
}

void Subscriber::offer(Touches touches, const VersionPtr& before, const VersionPtr& after) noexcept {
  VersionPtr freed_after_the_lock;
  const std::lock_guard lock{mutex_};
  if (has_ended_) return;
  if (backlog_.before) {
    backlog_.touches.insert(backlog_.touches.end(), touches.begin(), touches.end());
    freed_after_the_lock = std::exchange(backlog_.after, after);
  } else {
    backlog_ = {before, after, std::move(touches)};
  }
  if (std::exchange(is_scheduled_, true)) return;
  if (!executor_ || !ask_executor()) queue_->post_deliveries(next_turn_);
}

/// Destroys the callback and the executor now. The next edit would do so while it holds the graph's lock, and
/// their destructors may call the graph.
void Subscriber::end() {
  has_ended_ = true;
  Executor executor;
  std::shared_ptr<const Consumer> consumer;
  Backlog backlog;
  const std::lock_guard wait_for_callback{delivering_};
  taken_.reset();
  const std::lock_guard wait_for_offer{mutex_};
  executor.swap(executor_);
  consumer.swap(consumer_);
  std::swap(backlog, backlog_);
}

bool Subscriber::ask_executor() noexcept {
  try {
    executor_([self = shared_from_this()] { self->deliver(); });
    return true;
  } catch (...) {
    refusal_ = std::current_exception();
    return false;
  }
}

/// An executor that throws is asked again until it takes the task.
void Subscriber::ask_executor_later() {
  is_scheduled_ = false;  // If there is no memory even for this, the next offer asks.
  queue_->post_after(retry_delay, [weak = weak_from_this()] {
    const auto self = weak.lock();
    if (!self) return;
    const std::lock_guard lock{self->mutex_};
    if (self->executor_ && !self->ask_executor()) self->ask_executor_later();
  });
  is_scheduled_ = true;
}

/// A feed with an executor gets here only if that has thrown.
void Subscriber::take_turn_on_delivery_thread() {
  std::unique_lock lock{mutex_};
  if (executor_) {
    ask_executor_later();
    std::rethrow_exception(refusal_);
  }
  lock.unlock();
  deliver();
}

void Subscriber::deliver() {
  for (bool has_reported = false;; has_reported = true) {
    try {
      // Taken before the backlog, so that changes stay in order on an executor with several threads.
      const std::lock_guard one_at_a_time{delivering_};
      if (const std::shared_ptr<const Consumer> even_if_it_ends_itself = consumer_)
        deliver_backlog(*even_if_it_ends_itself);
      return;
    } catch (const std::bad_alloc&) {
      if (!has_reported) queue_->report("out of memory for the changes of a feed; they will follow");
    }
    if (!queue_->is_run_by_this_thread()) {
      const std::lock_guard lock{mutex_};
      return queue_->run_guarded([this] { ask_executor_later(); });
    }
    // Waits here rather than queuing again, or a task of after_changes() would overtake these changes.
    if (!queue_->pause(retry_delay)) return;
  }
}

void Subscriber::deliver_backlog(const Consumer& consumer) {
  deliver_what_is_taken(consumer);  // If memory ran out last time.
  {
    const std::lock_guard lock{mutex_};
    is_scheduled_ = false;
    if (backlog_.before) taken_.emplace(std::exchange(backlog_, {}));
  }
  deliver_what_is_taken(consumer);
}

void Subscriber::deliver_what_is_taken(const Consumer& consumer) {
  while (taken_ && !has_ended_) {
    const Changes changes = taken_->next(consumer);
    // Before the call, so that a callback that is stuck pins no version for changes that it already has.
    if (taken_->is_at_end()) taken_.reset();
    if (!changes.empty()) queue_->run_guarded([&] { consumer.on_changes(changes); });
  }
}

}  // namespace ifmap_v1::db
