#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "db/src/feeds.hpp"
#include "db/src/membership.hpp"

namespace ifmap_v1::db {

/// The live subgraphs of one graph. An index from each node to the subgraphs that hold it finds those that an
/// edit touches.
///
/// add() needs a read lock on the graph, and the rest its write lock.
class Subgraphs {
 public:
  void add(const Store& store, Walk walk, std::shared_ptr<Subscriber> subscriber);

  [[nodiscard]] bool empty() const { return all_.empty(); }
  void publish(const Store& store, std::span<const Journal::Record> records);
  void walk_all(const Store& store);

 private:
  struct Subgraph {
    Membership members;
    std::shared_ptr<Subscriber> subscriber;
  };

  [[nodiscard]] std::map<Subgraph*, Records> touched_by(std::span<const Journal::Record> records) const;
  void update(const Store& store, Subgraph& subgraph, const Records& records);
  void forget_ended();
  void unlist(Slot node, Subgraph& subgraph);

  std::mutex adding_;
  std::list<Subgraph> all_;
  std::multimap<NodeId, Subgraph*> by_start_;
  std::unordered_map<Slot, std::vector<Subgraph*>> by_node_;
};

}  // namespace ifmap_v1::db
