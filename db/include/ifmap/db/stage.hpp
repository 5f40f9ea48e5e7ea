#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "ifmap/db/graph.hpp"

namespace ifmap_v1::db {

/// Numbers of items.
struct Difference {
  std::size_t added = 0;
  std::size_t changed = 0;
  std::size_t deleted = 0;

  [[nodiscard]] bool empty() const { return added + changed + deleted == 0; }
  Difference& operator+=(const Difference& other) {
    return *this = {added + other.added, changed + other.changed, deleted + other.deleted};
  }
  bool operator==(const Difference&) const = default;
};

/// A part of what a commit would delete.
struct DeletesPage {
  std::string type = {};  ///< Of a link, or of a property's node. Empty for all.
  std::size_t offset = 0;
  std::size_t limit = 100;
};

/// All that a node is known by.
struct NodeIdentity {
  NodeId id;
  std::optional<Uuid> uuid = {};
};

/// Fills a graph of your own, such as one for a Publisher. It starts out empty, and a commit makes the graph
/// equal to it, so whatever it has not been given is deleted.
///
/// All stages of a graph are used from one thread at a time. When one commits a change the others are out of
/// date, and writing to them or committing them throws std::logic_error. So it is with a stage that has lost
/// items because memory ran out.
class Stage {
 public:
  explicit Stage(Graph& graph);
  Stage(Stage&&) noexcept;
  Stage& operator=(Stage&&) noexcept;
  ~Stage();

  void update(const Item& item);
  /// Removing what the stage does not hold does nothing.
  void remove(const Item& item);
  /// Changes the graph in one step, and tells the feeds. The stage can then be used further. If it throws,
  /// the graph is as it was.
  Difference commit();

 private:
  friend class SyncStage;
  friend struct Access;
  class Impl;
  [[nodiscard]] Impl& impl() const;

  GraphState* graph_;
  std::uint64_t revision_;
  mutable std::unique_ptr<Impl> impl_;  ///< Made at first use.
};

}  // namespace ifmap_v1::db
