#include "db/src/feeds.hpp"

#include <algorithm>
#include <exception>
#include <iterator>
#include <utility>

namespace ifmap_v1::db {

Subscriber::Subscriber(Selection selection, OnChanges on_changes, Executor executor, Dispatcher& dispatcher,
                       std::shared_ptr<std::mutex> editing)
    : selection_{std::move(selection)},
      dispatcher_{&dispatcher},
      editing_{std::move(editing)},
      on_changes_{std::make_shared<const OnChanges>(std::move(on_changes))} {
  if (executor) {
    executor_ = [post = std::move(executor), guard = dispatcher.guard()](const std::function<void()>& task) {
      post([guard, task] { guard(task); });
    };
  } else {
    executor_ = [&dispatcher](std::function<void()> task) { dispatcher.post(std::move(task)); };
  }
}

void Subscriber::offer(Changes changes) {
  const std::lock_guard lock{mutex_};
  if (changes.empty() || ended_) return;
  backlog_.add(std::move(changes));
  if (!std::exchange(scheduled_, true)) schedule(false);
}

void Subscriber::schedule(bool is_retry) {
  try {
    executor_([self = shared_from_this()] { self->deliver(); });
  } catch (...) {
    // Thrown on, it would cut short the commit that is making its offers.
    if (!is_retry) dispatcher_->post([thrown = std::current_exception()] { std::rethrow_exception(thrown); });
    dispatcher_->post_after(std::chrono::milliseconds{100}, [weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->retry();
    });
  }
}

void Subscriber::retry() {
  const std::lock_guard lock{mutex_};
  if (!ended_ && scheduled_) schedule(true);
}

void Subscriber::deliver() {
  // Taken first, so that changes stay in order on an executor with several threads.
  const std::lock_guard one_at_a_time{delivering_};
  const Changes changes = take_changes();
  const std::shared_ptr<const OnChanges> even_if_it_ends_itself = on_changes_;
  if (!ended_ && !changes.empty()) (*even_if_it_ends_itself)(changes);
}

Changes Subscriber::take_changes() {
  Backlog due;
  {
    const std::lock_guard no_half_edit{*editing_};
    const std::lock_guard lock{mutex_};
    scheduled_ = false;
    std::swap(due, backlog_);
  }
  Changes changes = due.take();
  order_for_delivery(changes);
  return changes;
}

/// What the application has given us is destroyed here. Left to the next edit, it would go under the write
/// lock.
void Subscriber::end() {
  ended_ = true;
  Executor executor;
  std::shared_ptr<const OnChanges> on_changes;
  const std::lock_guard wait_for_callback{delivering_};
  const std::lock_guard wait_for_offer{mutex_};
  executor.swap(executor_);
  on_changes.swap(on_changes_);
  backlog_ = {};
}

void Feeds::add(std::shared_ptr<Subscriber> subscriber) {
  forget_ended();
  const std::lock_guard lock{mutex_};
  subscribers_.push_back(std::move(subscriber));
}

Selection Feeds::selection() {
  forget_ended();
  const std::lock_guard lock{mutex_};
  Selection all;
  for (const auto& subscriber : subscribers_) all.include(subscriber->selection());
  return all;
}

void Feeds::publish(Changes changes) {
  const std::lock_guard lock{mutex_};
  if (subscribers_.empty() || changes.empty()) return;
  // The last one takes the original, so a lone subscriber costs no copy.
  Subscriber& last = *subscribers_.back();
  for (const auto& subscriber : subscribers_) {
    if (subscriber.get() == &last) break;
    Changes share;
    std::ranges::copy_if(changes, std::back_inserter(share),
                         [&](const Change& change) { return subscriber->selection().has(change); });
    subscriber->offer(std::move(share));
  }
  std::erase_if(changes, [&](const Change& change) { return !last.selection().has(change); });
  last.offer(std::move(changes));
}

void Feeds::forget_ended() {
  const std::lock_guard lock{mutex_};
  std::erase_if(subscribers_, [](const auto& subscriber) { return subscriber->ended(); });
}

}  // namespace ifmap_v1::db
