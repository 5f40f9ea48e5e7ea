#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "ifmap/db/changes.hpp"
#include "ifmap/db/feed.hpp"
#include "ifmap/db/health.hpp"
#include "ifmap/db/view.hpp"

namespace ifmap_v1::db {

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
  /// How its feeds, subgraphs and work queues keep up. It waits for no commit and no callback.
  [[nodiscard]] Health health() const;

  /// Delivers what the graph holds now, as additions, and then every change. Commits that happen while the
  /// callback is busy are merged, so a slow consumer never delays them and costs bounded memory.
  /// Throws std::invalid_argument for bad options.
  Feed subscribe(const Filter& filter, FeedOptions options, OnDelivery on_delivery) const;
  /// The same for a live subgraph: what enters it is added and what leaves it is deleted. It is empty while
  /// its start does not exist.
  Feed subscribe_subgraph(Walk walk, FeedOptions options, OnDelivery on_delivery) const;

  // The short forms. They have no name, and the changes of a call that throws are lost.
  Feed subscribe(const Filter& filter, OnChanges on_changes, Executor executor = {}) const;
  Feed subscribe_subgraph(Walk walk, OnChanges on_changes, Executor executor = {}) const;

  /// After the changes that are due, gives the feed all that it selects again, as additions.
  /// Throws std::invalid_argument unless it is a feed of this graph.
  void resend(const Feed& feed) const;

  /// Blocks until the delivery thread has delivered all that has been committed so far. It waits neither for
  /// the repeat of a call that has thrown, nor until a WorkQueue is empty. Inside a callback it returns at
  /// once.
  void wait_for_callbacks() const;

 private:
  friend class Local;
  friend class Pinned;
  friend class Stage;
  friend class WorkQueue;
  friend struct Access;
  std::unique_ptr<GraphState> state_;
};

}  // namespace ifmap_v1::db
