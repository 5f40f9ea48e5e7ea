#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include "ifmap/namespace.hpp"

namespace ifmap_v1::db {

/// How well one or more feeds or work queues keep up. Of several, counts are sums and times are the longest.
struct FeedHealth {
  std::size_t count = 0;
  /// Each feed is ever_synced(), and each work queue has tried all of its keys.
  bool synced = true;
  /// About how many changes or keys have not been dealt with, including those of the running call.
  std::size_t backlog = 0;
  /// The age of the oldest of them.
  std::chrono::steady_clock::duration lag = {};
  /// For how long the callback has been running, if it is.
  std::chrono::steady_clock::duration time_in_call = {};
  /// The feeds and keys that are being tried again, and the feeds that have lost changes and not been resent.
  std::size_t failing = 0;
  /// What one of those has thrown.
  std::string problem = {};
  /// All calls that have thrown, including those of feeds that have been dropped since.
  std::uint64_t errors = 0;
};

struct Health {
  /// Feeds and work queues, by name. Those without one are under the empty name.
  std::map<std::string, FeedHealth> feeds;
  FeedHealth subgraphs;
};

}  // namespace ifmap_v1::db
