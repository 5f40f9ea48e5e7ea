#pragma once

#include <condition_variable>
#include <list>
#include <mutex>

#include "ifmap/publisher/courier.hpp"
#include "ifmap/publisher/desired_graph.hpp"

namespace ifmap_v1::publisher {

/// What a Publisher is made of. `ifmap publish` uses it directly, with a Caution.
class Core {
 public:
  /// Throws std::invalid_argument for bad options.
  explicit Core(const PublisherOptions& given, Caution caution = {});
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;
  ~Core() { stop(); }

  // As in Publisher.
  Result<> replace(const db::Graph& graph, std::uint64_t generation);
  Result<> apply(const Batch& batch, std::uint64_t generation);
  [[nodiscard]] PublisherStatus status() const;
  [[nodiscard]] bool wait_until_published(std::chrono::milliseconds timeout) const;

  /// Feeder::findings() of each server. A status() that is taken afterwards is no older.
  [[nodiscard]] std::vector<std::optional<Findings>> findings() const;
  void allow_writes();
  /// Returns when the last line of the log is out.
  void stop();

 private:
  Result<> edit(const std::function<Result<>()>& change);
  void copy_status(std::size_t index, const Feeder& feeder);
  void note_goal(const Goal& goal);
  void warn_of_unreachable_items();

  PublisherOptions options_;

  std::mutex editing_;  ///< Guards the next two, and `couriers_`.
  DesiredGraph desired_;
  std::size_t most_unreachable_ = 0;

  mutable std::mutex mutex_;  ///< Guards the next three.
  PublisherStatus status_;
  std::vector<std::optional<std::uint64_t>> published_;
  std::vector<std::optional<Findings>> findings_;
  mutable std::condition_variable changed_;

  db::Graph log_thread_;  ///< Only its delivery thread is used.
  client::Reporter reporter_;
  std::list<Courier> couriers_;
};

}  // namespace ifmap_v1::publisher
