#pragma once

#include <map>

#include "ifmap/db/changes.hpp"

namespace ifmap_v1::db {

/// The changes that a consumer has not taken yet, merged into one difference. It never holds more than one
/// entry for a node or link, and none for one that has been edited back, or has come and gone.
class Backlog {
 public:
  void add(Changes changes);
  Changes take();

 private:
  void merge(Changes changes);

  Changes only_commit_;  ///< A consumer that keeps up gets each commit as it is, with no merging.
  std::map<NodeId, NodeChange> nodes_;
  std::map<LinkId, LinkChange> links_;
};

/// Puts changes into the order that Changes promises.
void order_for_delivery(Changes& changes);

}  // namespace ifmap_v1::db
