#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "db/src/feeds.hpp"
#include "db/src/journal.hpp"

namespace ifmap::db {

/// The live subgraphs of one graph. An index from each node to the subgraphs that hold it finds those that an
/// edit touches, and one is walked again only if the edit has added or deleted something in it.
///
/// add() needs a read lock on the graph, and the rest its write lock.
class Subgraphs {
 public:
  void add(const Store& store, Walk walk, std::shared_ptr<Subscriber> subscriber);

  [[nodiscard]] bool empty() const { return all_.empty(); }
  void publish(const Store& store, std::span<const Journal::Record> records);
  void walk_all(const Store& store);

 private:
  struct Members {
    std::vector<Slot> nodes;  ///< Sorted.
    std::vector<Slot> links;  ///< Sorted.
  };

  struct Subgraph {
    Walk walk;
    std::shared_ptr<Subscriber> subscriber;
    Members members = {};
  };

  using Records = std::vector<const Journal::Record*>;

  [[nodiscard]] std::map<Subgraph*, Records> touched_by(std::span<const Journal::Record> records) const;
  static Members walk(const Store& store, const Walk& plan);
  void update(const Store& store, Subgraph& subgraph, const Records& records);
  void forget_ended();
  void set_members(Subgraph& subgraph, Members members);

  std::mutex adding_;
  std::list<Subgraph> all_;
  std::multimap<NodeId, Subgraph*> by_start_;
  std::unordered_map<Slot, std::vector<Subgraph*>> by_node_;
};

}  // namespace ifmap::db
