#pragma once

#include <optional>

#include "db/internal/reachability.hpp"
#include "db/internal/sync_stage.hpp"
#include "ifmap/publisher.hpp"
#include "ifmap/publisher/goal.hpp"

namespace ifmap_v1::publisher {

/// The publisher's copy of the caller's graph, in two parts. What the root reaches is the goal. The rest is
/// kept back until a link joins it: no subscriber would get it, and it could not be read back.
class DesiredGraph {
 public:
  /// It refuses what a subscriber with these limits would.
  explicit DesiredGraph(const db::NodeId& root, const Limits& limits = {})
      : root_{root}, limits_{limits}, from_root_{root}, islands_{root} {}

  // As in Publisher.
  Result<> replace(const db::Graph& graph, std::uint64_t generation);
  Result<> apply(const Batch& batch, std::uint64_t generation);

  /// Nothing before the first replace().
  [[nodiscard]] const std::optional<Goal>& goal() const { return goal_; }
  [[nodiscard]] std::size_t unreachable_items() const { return unreachable_.read().counts().items(); }
  /// A node of the last item that was found to be unreachable.
  [[nodiscard]] const db::NodeId& unreachable_node() const { return unreachable_node_; }

 private:
  /// Each is level with its graph between two calls.
  struct Stages {
    db::SyncStage reachable;
    db::SyncStage unreachable;
  };

  [[nodiscard]] Result<> check_generation(std::uint64_t generation) const;
  [[nodiscard]] Result<> check_bags(const Stages& stages) const;
  /// Throws std::invalid_argument.
  void check_sizes(const Batch& batch) const;
  void keep_back(const db::Item& item, Stages& stages);
  void finish(Stages stages, std::uint64_t generation);

  db::NodeId root_;
  Limits limits_;
  db::Graph reachable_;
  db::Graph unreachable_;
  std::optional<Stages> stages_;  ///< Nothing before a replace(), and after a call has thrown.
  db::Reachability from_root_;
  db::Reachability islands_;  ///< For `unreachable_`.
  std::optional<Goal> goal_;
  db::NodeId unreachable_node_;
};

}  // namespace ifmap_v1::publisher
