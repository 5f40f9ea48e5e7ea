#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "db/internal/backlog.hpp"
#include "db/src/dispatcher.hpp"
#include "db/src/selection.hpp"
#include "ifmap/db/graph.hpp"

namespace ifmap_v1::db {

/// The receiving end of one Feed.
class Subscriber : public std::enable_shared_from_this<Subscriber> {
 public:
  /// Without an executor it delivers through `dispatcher`. An edit holds `editing` while it makes its offers.
  Subscriber(Selection selection, OnChanges on_changes, Executor executor, Dispatcher& dispatcher,
             std::shared_ptr<std::mutex> editing);

  [[nodiscard]] const Selection& selection() const { return selection_; }
  [[nodiscard]] bool ended() const { return ended_; }

  /// Never waits for the callback.
  void offer(Changes changes);
  /// Waits for a callback that is running on another thread.
  void end();

 private:
  /// Needs `mutex_`. An executor that throws is asked again until it takes the task.
  void schedule(bool is_retry);
  void retry();
  void deliver();
  Changes take_changes();

  Selection selection_;
  Dispatcher* dispatcher_;
  std::shared_ptr<std::mutex> editing_;
  std::atomic<bool> ended_ = false;

  std::recursive_mutex delivering_;
  std::shared_ptr<const OnChanges> on_changes_;  ///< Guarded by `delivering_`.

  std::mutex mutex_;  ///< Guards the three below.
  Executor executor_;
  Backlog backlog_;
  bool scheduled_ = false;
};

/// All subscribers of one graph. Thread-safe.
class Feeds {
 public:
  void add(std::shared_ptr<Subscriber> subscriber);
  /// What any of them wants to hear of.
  Selection selection();
  void publish(Changes changes);

 private:
  void forget_ended();

  std::mutex mutex_;
  std::vector<std::shared_ptr<Subscriber>> subscribers_;
};

}  // namespace ifmap_v1::db
