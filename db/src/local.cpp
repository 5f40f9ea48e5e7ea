#include "ifmap/db/local.hpp"

#include <mutex>
#include <stdexcept>

#include "db/src/edit.hpp"

namespace ifmap_v1::db {
namespace {

template <class ChangeClaims>
void write_locally(GraphState& graph, ChangeClaims change) {
  using namespace std::chrono_literals;
  if (graph.lock.is_read_by(std::this_thread::get_id())) {
    throw std::logic_error{"a local item cannot be changed by a thread that holds a view"};
  }
  // In spells, so that one stuck view does not shut out the other readers for good.
  std::unique_lock no_readers{graph.lock, std::defer_lock};
  while (!no_readers.try_lock_for(100ms)) std::this_thread::sleep_for(100ms);
  const std::lock_guard no_stages{graph.staging};
  Edit edit{graph};
  edit.follow_claims(change());
  edit.finish();
}

}  // namespace

void Local::add(const LocalItem& item) const {
  if (item.metadata.cardinality != Cardinality::single)
    throw std::invalid_argument{"a local item is single-valued"};
  write_locally(*graph_, [&] { return graph_->claims.add(item, graph_->store); });
}

void Local::remove(const LocalItem& item) const {
  write_locally(*graph_, [&] { return graph_->claims.remove(item); });
}

}  // namespace ifmap_v1::db
