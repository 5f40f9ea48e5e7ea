#pragma once

#include <functional>
#include <memory>
#include <string>

#include "ifmap/db/graph.hpp"

namespace ifmap_v1::db {

/// Runs one task for each key, and tries it again with backoff for as long as it throws. A feed that only
/// adds a key for each object cannot be held up by a bad one.
///
/// Tasks run one at a time and with no lock held, as a feed's callback does. Any thread may add them.
/// None begins once the graph, or its client, is being destroyed.
class WorkQueue {
 public:
  /// Throws std::invalid_argument for bad options.
  explicit WorkQueue(const Graph& graph, FeedOptions options = {});
  WorkQueue(const WorkQueue&) = delete;
  WorkQueue& operator=(const WorkQueue&) = delete;
  /// Waits for a task that is running on another thread, and drops the rest.
  ~WorkQueue();

  /// The task runs after those that were added before it have been tried once. It replaces a task of the same
  /// key that has not begun, and keeps that one's place, or one that has failed and waits for its next try.
  void add(const std::string& key, std::function<void()> task);

 private:
  class Impl;
  std::shared_ptr<Impl> impl_;
};

}  // namespace ifmap_v1::db
