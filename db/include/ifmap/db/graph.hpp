#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "ifmap/db/changes.hpp"
#include "ifmap/db/view.hpp"

namespace ifmap_v1::db {

class Subscriber;

using OnChanges = std::function<void(const Changes&)>;

/// Queues a task to run later on a thread of the application. It must neither block nor run the task itself.
/// <ifmap/db/asio.hpp> makes one from an Asio executor.
using Executor = std::function<void(std::function<void()>)>;

/// Keeps a subscription alive. Once it is dropped its callback is not running and will not run again,
/// unless it is dropped from inside that callback, which is allowed.
class [[nodiscard]] Feed {
 public:
  Feed() = default;
  Feed(Feed&&) noexcept = default;
  Feed& operator=(Feed&& other) noexcept;
  ~Feed();

 private:
  friend class Graph;
  friend struct Access;
  explicit Feed(std::shared_ptr<Subscriber> subscriber);

  std::shared_ptr<Subscriber> subscriber_;
};

/// Nodes, their properties and the links between them. Any thread may read it; a Stage or a Local writes it.
///
/// Callbacks run with no lock held: one at a time on the graph's delivery thread, or on a feed's own
/// executor.
class Graph {
 public:
  Graph();
  /// `on_callback_error` hears of exceptions that escape from callbacks. Delivery goes on after them.
  explicit Graph(std::function<void(std::string_view what)> on_callback_error);
  Graph(Graph&&) noexcept;
  Graph& operator=(Graph&&) noexcept;
  /// Waits for the callbacks that are due. No View or Stage may outlive the graph; a Feed may.
  ~Graph();

  [[nodiscard]] View read() const;
  /// The bytes that are kept only for older states: those of open views, of feeds that are behind, and of
  /// stages that have not committed since the last local change.
  [[nodiscard]] std::size_t pinned_memory() const;

  /// Delivers what the graph holds now, as additions, and then every change. Commits that happen while the
  /// callback is busy are merged, so a slow consumer never delays them and costs bounded memory.
  Feed subscribe(const Filter& filter, OnChanges on_changes, Executor executor = {}) const;

  /// The same for a live subgraph: what enters it is added and what leaves it is deleted. It holds only the
  /// links that it follows, and is empty while its start does not exist.
  Feed subscribe_subgraph(Walk walk, OnChanges on_changes, Executor executor = {}) const;

  /// Runs `task` on the delivery thread, after all that has been committed so far has been delivered.
  void after_changes(std::function<void()> task) const;
  /// Blocks until the callbacks that are due have run. Inside a callback it returns at once.
  void wait_for_callbacks() const;

 private:
  friend class Local;
  friend class Pinned;
  friend class Stage;
  friend struct Access;
  std::unique_ptr<GraphState> state_;
};

}  // namespace ifmap_v1::db
