#pragma once

#include <set>
#include <vector>

#include "db/src/graph_state.hpp"
#include "db/src/journal.hpp"

namespace ifmap_v1::db {

/// One change to the visible graph, with all that follows from it. Its maker holds the write lock.
///
/// Every put must come before every erase. Then no slot changes its meaning midway, which subgraphs rely on.
class Edit {
 public:
  explicit Edit(GraphState& graph);

  void put_remote(const ItemKey& key, Packed values) { put(key, values, Origin::remote); }
  /// The item stays, with its local value, if the application has it too.
  void erase_remote(Slot item);
  /// Makes these items what the claims now say, unless a server has them.
  void follow_claims(const std::vector<Item>& items);

  /// In place of all the above, for an empty graph.
  void move_in(Store& store);

  /// Tells the feeds and subgraphs, and lets local items follow the UUIDs that have moved.
  void finish();

 private:
  void put(const ItemKey& key, Packed values, Origin origin);
  void put_local(const ItemKey& key, const Value& value);
  void erase(Slot item);
  void note_uuid(const ItemKey& key, Packed values);
  void publish();

  GraphState* graph_;
  std::lock_guard<std::mutex>
      no_deliveries_;  ///< It offers its changes in two rounds, which must arrive as one.
  Selection selection_;
  Journal journal_;
  std::set<Uuid> moved_uuids_;
};

}  // namespace ifmap_v1::db
