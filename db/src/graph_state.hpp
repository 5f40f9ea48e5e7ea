#pragma once

#include <cstdint>
#include <memory>
#include <mutex>

#include "db/src/claims.hpp"
#include "db/src/commit_record.hpp"
#include "db/src/feeds/dispatcher.hpp"
#include "db/src/feeds/feeds.hpp"
#include "db/src/versions/readers.hpp"

namespace ifmap_v1::db {

/// What a Graph shares with its views, stages and local writers.
struct GraphState {
  explicit GraphState(std::function<void(std::string_view)> on_callback_error)
      : dispatcher{std::move(on_callback_error)} {}
  GraphState(const GraphState&) = delete;
  GraphState& operator=(const GraphState&) = delete;
  ~GraphState() {
    dispatcher.queue().wind_down();
    health->end_waits();
  }

  Versions versions;
  Readers readers{versions};
  std::uint64_t revision = 0;  ///< Counts the commits of stages that changed something.
  /// Every stage that is up to date holds it too. So it lasts until each has been rebased or dropped.
  std::shared_ptr<CommitRecord> next_commit = std::make_shared<CommitRecord>();

  std::shared_ptr<HealthBoard> health = std::make_shared<HealthBoard>();  ///< Feeds may outlive the graph.

  std::mutex writing;  ///< Held for an edit, and to add a feed. It guards the two below.
  Claims claims;
  Feeds feeds;

  Dispatcher dispatcher;  ///< Last, so that its remaining tasks can still use the rest.
};

}  // namespace ifmap_v1::db
