#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "ifmap/source_of_truth.hpp"

namespace ifmap_v1::sync {

// What the decisions ask a SourceOfTruth. Each is named after its function there.

using Batch = std::shared_ptr<const std::vector<db::Item>>;
inline constexpr std::size_t batch_size = 1000;

struct WhichExist {
  Batch items;
  std::shared_ptr<const db::Graph> graph = {};  ///< Null for the client's own.
};

struct WhichAreCurrent {
  Batch items;
};

struct WhatIsLacking {
  std::shared_ptr<const std::vector<db::NodeIdentity>> nodes;
  std::size_t most;
};

struct Compare {
  std::shared_ptr<const db::Graph> graph;  ///< Null for the client's own.
  std::size_t most;
};

using Question = std::variant<WhichExist, WhichAreCurrent, WhatIsLacking, Compare>;
/// In the same order.
using Reply = std::variant<SourceOfTruth::Answer, std::vector<Currency>, std::vector<db::Item>,
                           SourceOfTruth::Comparison>;

/// It may block, so it is for whoever carries out the actions. `graph` is the client's.
Result<Reply> put(const Question& question, SourceOfTruth& truth, const db::Graph& graph,
                  const std::stop_token& stop);

}  // namespace ifmap_v1::sync
