#pragma once

#include <span>
#include <unordered_set>
#include <vector>

#include "db/src/journal.hpp"

namespace ifmap_v1::db {

using Records = std::vector<const Journal::Record*>;

/// The nodes and links that a Walk reaches. An edit that only adds, or only takes leaves away, costs what it
/// moves. Any other is followed by a new walk.
class Membership {
 public:
  struct Moves {
    std::vector<Slot> entered;
    std::vector<Slot> left;
  };
  struct Delta {
    Moves nodes;
    Moves links;
  };

  explicit Membership(Walk walk) : walk_{std::move(walk)} {}

  [[nodiscard]] const NodeId& start() const { return walk_.start; }
  [[nodiscard]] bool follows(std::string_view node_type, const std::string& link_type) const;
  [[nodiscard]] const std::unordered_set<Slot>& nodes() const { return nodes_; }
  [[nodiscard]] const std::unordered_set<Slot>& links() const { return links_; }

  /// `records` are those that touch it. Without any, all may have changed.
  Delta update(const Store& store, const Records& records);

 private:
  Delta walk_again(const Store& store);
  Delta grow(const Store& store, const Records& added_links);
  std::optional<Delta> drop_leaves(const Store& store, const Records& deleted_links);
  void enter(const Store& store, Slot link, Delta& delta);
  /// Follows the links of every node that has entered.
  void spread(const Store& store, Delta& delta);

  Walk walk_;
  Slot start_ = no_slot;
  std::unordered_set<Slot> nodes_;
  std::unordered_set<Slot> links_;
};

}  // namespace ifmap_v1::db
