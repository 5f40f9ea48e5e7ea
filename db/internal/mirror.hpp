#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "db/internal/pinned.hpp"

namespace ifmap_v1::db {

class Overlay;

/// What a server has, kept as its difference from a goal. A Stage makes a graph equal to a server; this is
/// for making a server equal to a graph. It belongs to no graph, so any one thread may use it.
class Mirror {
 public:
  /// What it takes to reach the goal. Written and deleted in this order, no item is ever cut off from the
  /// root. So a subscriber hears of each change, and a publisher that is interrupted can read back all of it.
  struct Gap {
    Pinned::Places lacking;  ///< In the goal, from the root outwards. The server may have another value.
    Pinned::Places
        overfull;            ///< In the goal: bags with too much in them, and items of the other cardinality.
    Pinned::Places surplus;  ///< For surplus_at(), from the far ends inwards.
  };

  /// It has heard nothing, so the server lacks everything.
  Mirror(Pinned goal, NodeId root);
  Mirror(const Mirror&) = delete;
  Mirror& operator=(const Mirror&) = delete;
  ~Mirror();

  // As in Stage.
  void update(const Item& item);
  void remove(const Item& item);
  /// Removes an item that the goal does not have, with all its values.
  void forget_surplus(const Item& item);

  [[nodiscard]] bool agrees() const;
  /// How many items the server has, and how many of those the goal lacks.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::size_t surplus() const;
  /// Whether the server has a link, and the goal has none.
  [[nodiscard]] bool would_lose_every_link() const;
  [[nodiscard]] std::size_t memory() const;
  /// The server must agree with the present goal. The cost follows the difference between the two goals.
  void move_to(Pinned goal);

  [[nodiscard]] Gap gap() const;
  /// All the values of an item of the goal.
  [[nodiscard]] std::vector<Item> goal_at(Pinned::Place item) const;
  // These two go by what has been heard by now.
  /// Those of them that the server lacks.
  [[nodiscard]] std::vector<Item> lacking_at(Pinned::Place item) const;
  /// Without a value. Nothing if it has gone.
  [[nodiscard]] std::optional<Item> surplus_at(Pinned::Place item) const;

 private:
  Pinned goal_;
  NodeId root_;
  std::unique_ptr<Overlay> overlay_;
};

}  // namespace ifmap_v1::db
