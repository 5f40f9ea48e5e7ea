#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>

#include "ifmap/client/cache_file.hpp"
#include "ifmap/client/commit_queue.hpp"
#include "ifmap/client/driver.hpp"
#include "ifmap/client/paced_task.hpp"

namespace ifmap_v1::client {

/// Starts a client's graph from its cache. It then records each commit in the journal, and a thread of its
/// own saves the whole graph from time to time, which empties the journal.
class CacheKeeper {
 public:
  /// It is called on any thread, with why the cache cannot be saved, or with an empty text once it can.
  using OnProblem = std::function<void(const std::string&)>;

  /// Throws std::invalid_argument if the file could never be written. The driver must not be running yet.
  /// `after_the_cache` are told of a commit once a restart would know of it, or would know that it is behind.
  CacheKeeper(const ClientOptions& options, db::Graph& graph, Driver& driver, CommitListeners& listeners,
              const CommitListeners& after_the_cache, OnProblem on_problem);

  // These two are as in ClientAccess, and for any thread.
  void claim();
  [[nodiscard]] Deadline stuck_since() const;

  /// Makes a last save if one is due, and returns the problem that is left.
  std::string close();

 private:
  void hear(const CommitNews& news);
  void pass_on(const CommitQueue::Commit& commit);
  void record(const CommitQueue::Commit& commit);
  bool save();
  void report(const std::string& problem);

  Driver* driver_;
  const CommitListeners* after_the_cache_;
  CacheFile file_;
  OnProblem on_problem_;
  std::uint64_t commits_before_the_start_ = 0;
  std::atomic<TimePoint> recording_since_ = TimePoint::max();
  std::mutex problem_mutex_;
  std::string problem_;

  // The recording thread's, and while that is idle the client's.
  std::optional<Edition> recorded_;
  std::uint64_t last_seen_ = 0;
  bool needs_a_save_ = true;
  bool was_behind_ = false;

  std::optional<PacedTask> saver_;
  std::optional<CommitQueue> recorder_;
  std::optional<CommitListener> listener_;
};

}  // namespace ifmap_v1::client
