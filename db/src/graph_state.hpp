#pragma once

#include <cstdint>

#include "db/src/claims.hpp"
#include "db/src/dispatcher.hpp"
#include "db/src/feeds.hpp"
#include "db/src/store.hpp"
#include "db/src/subgraphs.hpp"
#include "db/src/view_lock.hpp"

namespace ifmap_v1::db {

/// What a Graph shares with its views, stages and local writers.
struct GraphState {
  explicit GraphState(std::function<void(std::string_view)> on_callback_error)
      : dispatcher{std::move(on_callback_error)} {}

  Store store;
  std::uint64_t revision = 0;  ///< Counts the commits that changed something.
  ViewLock lock;
  /// Stages read `store` all the time, and must not wait for a writer that waits for a view. So they take
  /// this in place of `lock`, and a local writer takes it once it has `lock`.
  std::mutex staging;
  /// Shared, because a delivery that is queued on an executor may outlive the graph.
  std::shared_ptr<std::mutex> editing = std::make_shared<std::mutex>();
  Claims claims;
  Feeds feeds;
  Subgraphs subgraphs;
  Dispatcher dispatcher;  ///< Last, so that its remaining tasks can still use the rest.
};

}  // namespace ifmap_v1::db
