#include "db/src/feeds/subscriber.hpp"

#include <utility>

namespace ifmap_v1::db {

Subscriber::Subscriber(GraphState& graph, Consumer consumer, Contents contents,
                       std::shared_ptr<const Reach> reach)
    : Worker{graph, std::exchange(consumer.options, {}), std::move(reach)},
      wants_properties_{consumer.only_changed_properties},
      outbox_{std::make_shared<Outbox>(std::move(consumer), std::move(contents), retries())} {}

void Subscriber::make_room(std::size_t touches) {
  prepare_to_wake();
  const std::lock_guard lock{backlog_mutex_};
  Touches& waiting = backlog_.touches;
  if (!backlog_.before || waiting.size() + touches <= waiting.capacity()) return;
  // Merging whenever they have doubled keeps a slow consumer's memory bounded, at a constant cost for each.
  merge(waiting);
  waiting.reserve(2 * (waiting.size() + touches));
}

void Subscriber::offer(Backlog news) noexcept {
  {
    const std::lock_guard lock{backlog_mutex_};
    if (has_ended()) return;
    if (backlog_.before) {
      backlog_.touches.insert(backlog_.touches.end(), news.touches.begin(), news.touches.end());
      backlog_.after.swap(news.after);  // The older one is freed after the lock.
      backlog_.standing.swap(news.standing);
      backlog_.asks_for_all = backlog_.asks_for_all || news.asks_for_all;
    } else {
      backlog_ = std::move(news);
    }
    health().update([this](HealthBoard::Figures& figures) {
      figures.waiting = {backlog_.touches.size(), earliest(figures.waiting.since, Clock::now())};
    });
  }
  wake();
}

void Subscriber::let_go() {
  outbox_.reset();
  Backlog freed_after_the_lock;
  const std::lock_guard lock{backlog_mutex_};
  std::swap(freed_after_the_lock, backlog_);
}

Deadline Subscriber::take_turn() {
  // New changes do not cut the delay short, or a busy graph would repeat a large call at every commit.
  if (next_try_ && Clock::now() < *next_try_) return next_try_;
  const std::shared_ptr<Outbox> outbox = outbox_;  // The callback may drop its own feed.
  // Something is in the way only if memory ran out in the last turn.
  if (!outbox->make_way() && !deliver_all(*outbox)) return next_try_;
  take_backlog(*outbox);
  return deliver_all(*outbox) ? std::nullopt : next_try_;
}

void Subscriber::take_backlog(Outbox& outbox) {
  const std::lock_guard lock{backlog_mutex_};
  if (!backlog_.before) return;
  outbox.add(std::exchange(backlog_, {}));
  health().update([&](HealthBoard::Figures& figures) {
    figures.in_hand = {outbox.size(), earliest(figures.in_hand.since, figures.waiting.since)};
    figures.waiting = {};
  });
}

bool Subscriber::deliver_all(Outbox& outbox) {
  while (const Delivery* delivery = has_ended() ? nullptr : outbox.next()) {
    show_health(outbox, false);
    last_try_ = call([&outbox, delivery] { outbox.consumer().on_delivery(*delivery); }, last_try_);
    if (!last_try_) {
      outbox.on_returned();
      backoff_.reset();
    } else if (retries()) {
      outbox.repeat();
      next_try_ = next_try(backoff_);
      show_health(outbox, false);
      return false;
    } else {
      outbox.give_up();
      last_try_.reset();
    }
  }
  show_health(outbox, true);
  return true;
}

void Subscriber::show_health(const Outbox& outbox, bool is_idle) {
  health().update([&](HealthBoard::Figures& figures) {
    figures.in_hand = {outbox.size(), is_idle ? std::nullopt : figures.in_hand.since};
    figures.failing = outbox.is_failing() ? 1 : 0;
    figures.synced = outbox.is_synced();
  });
}

}  // namespace ifmap_v1::db
