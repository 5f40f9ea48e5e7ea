#pragma once

#include <memory>
#include <mutex>

#include "db/src/feeds/outbox.hpp"
#include "db/src/feeds/worker.hpp"

namespace ifmap_v1::db {

/// The receiving end of one Feed. It collects what edits offer, and delivers it when the consumer is free.
class Subscriber : public Worker {
 public:
  Subscriber(GraphState& graph, Consumer consumer, Contents contents, std::shared_ptr<const Reach> reach);

  [[nodiscard]] bool wants_properties() const { return wants_properties_; }

  // The caller of these two holds GraphState::writing.
  /// Gets the memory for the next offer, while an edit can still fail.
  void make_room(std::size_t touches);
  /// Never waits for the callback.
  void offer(Backlog news) noexcept;

 private:
  Deadline take_turn() override;
  void let_go() override;

  void take_backlog(Outbox& outbox);
  /// False if it must try again later.
  bool deliver_all(Outbox& outbox);
  void show_health(const Outbox& outbox, bool is_idle);

  bool wants_properties_;

  // Only turns use these.
  std::shared_ptr<Outbox> outbox_;
  Backoff backoff_ = fresh_backoff();
  Deadline next_try_;
  Problem last_try_;  ///< Of the changes that are to be repeated.

  std::mutex backlog_mutex_;
  Backlog backlog_;
};

}  // namespace ifmap_v1::db
