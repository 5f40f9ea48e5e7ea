#include "db/src/feeds.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace ifmap::db {

void Subscriber::offer(Changes changes, Dispatcher& dispatcher) {
  if (changes.empty()) return;
  const std::lock_guard lock{mutex_};
  backlog_.add(std::move(changes));
  if (!std::exchange(scheduled_, true)) dispatcher.post([self = shared_from_this()] { self->deliver(); });
}

void Subscriber::deliver() {
  Backlog due;
  {
    const std::lock_guard lock{mutex_};
    std::swap(due, backlog_);
    scheduled_ = false;
  }
  Changes changes = due.take();
  order_for_delivery(changes);
  const std::lock_guard lock{delivering_};
  if (!ended_ && !changes.empty()) on_changes_(changes);
}

void Subscriber::end() {
  ended_ = true;
  const std::lock_guard wait_for_callback{delivering_};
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

void Feeds::publish(Changes changes, Dispatcher& dispatcher) {
  const std::lock_guard lock{mutex_};
  if (subscribers_.empty()) return;
  // The last one takes the original, so a lone subscriber costs no copy.
  Subscriber& last = *subscribers_.back();
  for (const auto& subscriber : subscribers_) {
    if (subscriber.get() == &last) break;
    Changes share;
    std::ranges::copy_if(changes, std::back_inserter(share),
                         [&](const Change& change) { return subscriber->selection().has(change); });
    subscriber->offer(std::move(share), dispatcher);
  }
  std::erase_if(changes, [&](const Change& change) { return !last.selection().has(change); });
  last.offer(std::move(changes), dispatcher);
}

void Feeds::forget_ended() {
  const std::lock_guard lock{mutex_};
  std::erase_if(subscribers_, [](const auto& subscriber) { return subscriber->ended(); });
}

}  // namespace ifmap::db
