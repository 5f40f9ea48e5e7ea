#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>

#include "ifmap/client/commit_listeners.hpp"
#include "ifmap/introspection/queries.hpp"

namespace ifmap_v1::introspection {

/// A bounded list of what a client's commits have changed. It is written on a thread of its own, so a commit
/// only has to hand over the two states that it lies between.
class RecentChanges {
 public:
  RecentChanges(Client& client, Secrets secrets);

  /// The reply to /changes, as JSON text. It has all commits that were made before the call. Throws Refusal.
  [[nodiscard]] std::string query(const http::Target& target) const;

 private:
  using WallTime = std::chrono::system_clock::time_point;
  struct Record;
  using Records = std::deque<std::shared_ptr<const Record>>;

  void hear(const client::CommitNews& commit);
  void keep_recording(const std::stop_token& stop);
  void record(const client::CommitNews& commit);

  Secrets secrets_;
  std::uint64_t next_id_ = 1;  ///< The recording thread's own.

  mutable std::mutex mutex_;
  mutable std::condition_variable_any changed_;
  std::deque<client::CommitNews> waiting_;
  // Commits, of which one that was merged into another counts as that one.
  std::uint64_t heard_ = 0;
  std::uint64_t recorded_ = 0;
  Records records_;  ///< Oldest first.
  std::size_t bytes_ = 0;
  WallTime complete_since_ = std::chrono::system_clock::now();

  std::jthread recorder_;
  client::CommitListener listener_;
};

}  // namespace ifmap_v1::introspection
