#pragma once

#include <chrono>

#include "db/internal/sync_stage.hpp"
#include "ifmap/protocol/requests.hpp"
#include "ifmap/sync/actions.hpp"

namespace ifmap_v1::sync {

inline constexpr const char* too_deep =
    "it reaches the server's limit of 255 links from the root, and whatever lies deeper is missing";

/// For a server that limits the depth of a subscription: whether its graph reaches that limit, so that more
/// may lie beyond. Measuring walks the whole graph, so it is paced by the size: a minute for a million items.
class DepthCheck {
 public:
  void on_changed() { is_outdated_ = true; }
  /// For when a verdict is about to rest on it.
  void hurry() { not_before_ = {}; }

  /// The stage must be whole.
  void measure_when_due(const db::SyncStage& stage, const db::NodeId& root, TimePoint now, Actions& actions) {
    if (!is_outdated_) return;
    if (now < not_before_) return actions.wake_at(not_before_);
    reaches_the_limit_ = stage.depth_from(root) >= protocol::usual_depth;
    is_outdated_ = false;
    not_before_ = now + (std::chrono::microseconds{60} * stage.size());
  }

  [[nodiscard]] bool reaches_the_limit() const { return reaches_the_limit_; }

 private:
  bool is_outdated_ = false;
  bool reaches_the_limit_ = false;
  TimePoint not_before_;
};

}  // namespace ifmap_v1::sync
