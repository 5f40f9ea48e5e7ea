#include "ifmap/db/local.hpp"

#include <stdexcept>

#include "db/src/edit.hpp"

namespace ifmap_v1::db {
namespace {

/// Without a value the item is taken back.
void claim(GraphState& graph, const LocalItem& item, std::optional<Value> value) {
  const Wish wish{item.node, item.peer, item.metadata.name, item.metadata.xml_namespace};
  Edit edit{graph};
  std::optional<Value>& claimed = graph.claims.at(wish);
  claimed.swap(value);
  try {
    edit.follow(wish);
    edit.publish();
  } catch (...) {
    claimed.swap(value);
    graph.claims.prune(wish);
    throw;
  }
  graph.claims.prune(wish);
}

}  // namespace

void Local::add(const LocalItem& item) const {
  if (item.metadata.cardinality != Cardinality::single)
    throw std::invalid_argument{"a local item is single-valued"};
  claim(*graph_, item, item.metadata.value);
}

void Local::remove(const LocalItem& item) const { claim(*graph_, item, std::nullopt); }

}  // namespace ifmap_v1::db
