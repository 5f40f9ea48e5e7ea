#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "db/src/backlog.hpp"
#include "db/src/dispatcher.hpp"
#include "db/src/selection.hpp"

namespace ifmap::db {

/// The receiving end of one Feed.
class Subscriber : public std::enable_shared_from_this<Subscriber> {
 public:
  Subscriber(Selection selection, std::function<void(const Changes&)> on_changes)
      : selection_{std::move(selection)}, on_changes_{std::move(on_changes)} {}

  [[nodiscard]] const Selection& selection() const { return selection_; }
  [[nodiscard]] bool ended() const { return ended_; }

  /// Never waits for the callback.
  void offer(Changes changes, Dispatcher& dispatcher);
  /// Waits for a callback that is running on another thread.
  void end();

 private:
  void deliver();

  Selection selection_;
  std::function<void(const Changes&)> on_changes_;
  std::atomic<bool> ended_ = false;
  std::recursive_mutex delivering_;

  std::mutex mutex_;  ///< Guards the two below.
  Backlog backlog_;
  bool scheduled_ = false;
};

/// All subscribers of one graph. Thread-safe.
class Feeds {
 public:
  void add(std::shared_ptr<Subscriber> subscriber);
  /// What any of them wants to hear of.
  Selection selection();
  void publish(Changes changes, Dispatcher& dispatcher);

 private:
  void forget_ended();

  std::mutex mutex_;
  std::vector<std::shared_ptr<Subscriber>> subscribers_;
};

}  // namespace ifmap::db
