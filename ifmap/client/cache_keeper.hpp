#pragma once

#include <optional>
#include <string>

#include "ifmap/client/cache_file.hpp"
#include "ifmap/client/driver.hpp"
#include "ifmap/client/paced_task.hpp"

namespace ifmap_v1::client {

/// Starts a client's graph from its cache, and saves the graph there, on a thread of its own, after commits.
class CacheKeeper {
 public:
  /// It is called on any thread, with why the cache cannot be saved, or with an empty text once it can.
  using OnProblem = std::function<void(const std::string&)>;

  /// Throws std::invalid_argument if the file could never be written. The driver must not be running yet.
  CacheKeeper(const ClientOptions& options, db::Graph& graph, Driver& driver, CommitListeners& listeners,
              OnProblem on_problem);

  /// Makes a last save if one is due, and returns the problem that is left.
  std::string close();

 private:
  void hear(const Edition& edition);
  bool save();

  Driver* driver_;
  CacheFile file_;
  OnProblem on_problem_;
  std::string problem_;  ///< The saving thread's own, until close().

  /// Tells one confirmed graph from another, as Edition's fields of these names do.
  struct State {
    std::uint64_t changes;
    std::optional<Marker> marker;

    bool operator==(const State&) const = default;
  };
  std::optional<State> saved_;  ///< Or asked to be saved. Nothing if the file does not hold a good graph.

  std::optional<PacedTask> saver_;
  std::optional<CommitListener> listener_;
};

}  // namespace ifmap_v1::client
