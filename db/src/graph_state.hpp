#pragma once

#include <cstdint>

#include "db/src/dispatcher.hpp"
#include "db/src/feeds.hpp"
#include "db/src/store.hpp"
#include "db/src/view_lock.hpp"

namespace ifmap::db {

/// What a Graph shares with its views and stages. Stages read `store` without the lock: their thread is the
/// only one that writes it.
struct GraphState {
  explicit GraphState(std::function<void(std::string_view)> on_callback_error)
      : dispatcher{std::move(on_callback_error)} {}

  Store store;
  std::uint64_t revision = 0;  ///< Counts the commits that changed something.
  ViewLock lock;
  Feeds feeds;
  Dispatcher dispatcher;  ///< Last, so that its remaining tasks can still use the rest.
};

}  // namespace ifmap::db
