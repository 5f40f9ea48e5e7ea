#include "db/src/feeds/worker.hpp"

#include <new>
#include <stdexcept>
#include <utility>

#include "base/escape.hpp"
#include "db/src/graph_state.hpp"
#include "db/src/versions/reader_id.hpp"

namespace ifmap_v1::db {
namespace {

/// After a shortage of memory, or an executor's refusal.
constexpr std::chrono::milliseconds short_pause{100};

Backoff backoff_of(const FeedOptions& options) {
  const Duration first = checked_time(options.retry_delay, "retry_delay");
  const Duration longest = checked_time(options.max_retry_delay, "max_retry_delay");
  return {first, std::max(first, longest)};
}

}  // namespace

Worker::Worker(GraphState& graph, FeedOptions options, std::shared_ptr<const Reach> reach)
    : retries_{options.redeliver},
      fresh_backoff_{backoff_of(options)},
      queue_{graph.dispatcher.start()},
      health_{graph.health, std::move(options.name), std::move(reach)},
      executor_{std::move(options.executor)} {}

/// Destroys the callback and the executor now. The next edit would do so while it holds the graph's lock, and
/// their destructors may call the graph.
void Worker::end() {
  has_ended_ = true;
  Executor executor;
  {
    const std::lock_guard wait_for_turn{in_turn_};
    const std::lock_guard wait_for_executor{mutex_};
    executor.swap(executor_);
  }
  health_.leave();
  let_go();
}

bool Worker::belongs_to(const GraphState& graph) const { return health_.is_on(*graph.health); }

bool Worker::wait_until_synced(std::chrono::milliseconds timeout) const {
  return health_.wait_until_synced(queue_->is_run_by_this_thread() ? std::chrono::milliseconds{} : timeout);
}

// Asking for a turn

void Worker::prepare_to_wake() {
  const std::lock_guard lock{mutex_};
  prepare_next_turn();
}

void Worker::prepare_next_turn() {
  if (!next_turn_.empty()) return;
  next_turn_.emplace_back([weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->on_delivery_thread();
  });
}

void Worker::wake() {
  const std::lock_guard lock{mutex_};
  if (has_ended_ || is_scheduled_) return;
  prepare_next_turn();
  is_scheduled_ = true;
  if (!executor_ || !ask_executor()) queue_->post_deliveries(next_turn_);
}

bool Worker::ask_executor() noexcept {
  try {
    executor_([self = shared_from_this()] { self->run_turn(); });
    return true;
  } catch (...) {
    refusal_ = std::current_exception();
    return false;
  }
}

/// An executor that throws is asked again until it takes the task.
void Worker::ask_executor_later() {
  is_scheduled_ = false;  // If there is no memory even for this, the next wake() asks.
  queue_->post_at(Clock::now() + short_pause, [weak = weak_from_this()] {
    const auto self = weak.lock();
    if (!self) return;
    const std::lock_guard lock{self->mutex_};
    if (self->executor_ && !self->ask_executor()) self->ask_executor_later();
  });
  is_scheduled_ = true;
}

/// A worker with an executor gets here only if that has thrown.
void Worker::on_delivery_thread() {
  std::unique_lock lock{mutex_};
  if (executor_) {
    ask_executor_later();
    std::rethrow_exception(refusal_);
  }
  lock.unlock();
  run_turn();
}

void Worker::set_timer(Deadline due) {
  if (!due || due == timer_) return;
  queue_->post_at(*due, [weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->on_timer();
  });
  timer_ = due;
}

/// Not through wake(), which could use up what a commit has just prepared.
void Worker::on_timer() {
  std::unique_lock lock{mutex_};
  if (std::exchange(is_scheduled_, true) || (executor_ && ask_executor())) return;
  lock.unlock();
  on_delivery_thread();
}

// Taking one

void Worker::run_turn() {
  for (bool has_reported = false;; has_reported = true) {
    try {
      const std::lock_guard one_at_a_time{in_turn_};
      if (has_ended_) return;
      {
        const std::lock_guard lock{mutex_};
        is_scheduled_ = false;
      }
      return set_timer(take_turn());
    } catch (const std::bad_alloc&) {
      if (!has_reported) queue_->report("out of memory for the changes of a feed; they will follow");
    }
    if (!queue_->is_run_by_this_thread()) {
      const std::lock_guard lock{mutex_};
      return queue_->run_guarded([this] { ask_executor_later(); });
    }
    // Waits here rather than queuing again, or a task of after_changes() would overtake these changes.
    if (!queue_->pause(short_pause)) return;
  }
}

Worker::Problem Worker::call(const TaskQueue::Task& task, const Problem& last_try,
                             std::string_view key) noexcept {
  Problem problem;
  health_.update([](HealthBoard::Figures& figures) { figures.call_began = Clock::now(); });
  try {
    const FreshReader reader;
    task();
  } catch (const std::exception& error) {
    problem = complain(last_try, key, error.what());
  } catch (...) {
    problem = complain(last_try, key, "an exception of unknown type");
  }
  health_.update([](HealthBoard::Figures& figures) { figures.call_began.reset(); });
  return problem;
}

std::string Worker::complain(const Problem& last_try, std::string_view key, std::string_view what) noexcept {
  try {
    const auto prefix = [](std::string_view part) { return part.empty() ? "" : printable(part) + ": "; };
    const std::string origin = prefix(health_.name()) + prefix(key);
    std::string problem = origin + printable(what);
    health_.count_error(problem);
    if (problem != last_try) queue_->report(origin + std::string{what});
    return problem;
  } catch (const std::bad_alloc&) {
    return {};  // The call has failed all the same.
  }
}

TimePoint Worker::next_try(Backoff& backoff) {
  static thread_local Random random{std::random_device{}()};
  return Clock::now() + backoff.next(random);
}

}  // namespace ifmap_v1::db
