#pragma once

#include <map>

#include "ifmap/db/changes.hpp"

namespace ifmap_v1::db {

/// The changes of a call that has thrown, merged with all that has followed.
///
/// The callback may have applied any part of them, so nothing cancels out. Say that it has added A and then
/// thrown at B, and that A is deleted before the next try. Between the last good state and the latest there
/// is no trace of A, yet the callback must hear of its delete.
class FailedChanges {
 public:
  [[nodiscard]] std::size_t size() const {
    return deleted_links_.size() + nodes_.size() + other_links_.size();
  }

  /// Takes changes that follow those it has. If it throws, `later` keeps the ones that it has not taken.
  void merge(Changes& later);
  /// In the order that Changes promises.
  [[nodiscard]] Changes first(std::size_t most) const;
  void erase_first(std::size_t count) noexcept;

 private:
  using Links = std::map<LinkId, LinkChange>;

  void merge(const NodeChange& later);
  void merge(const LinkChange& later);

  Links deleted_links_;
  std::map<NodeId, NodeChange> nodes_;
  Links other_links_;
};

}  // namespace ifmap_v1::db
