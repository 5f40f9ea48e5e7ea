#pragma once

#include "db/internal/sync_stage.hpp"
#include "ifmap/source_of_truth.hpp"

namespace ifmap_v1::sync {

/// An answer with this many discrepancies may have left others out.
inline constexpr std::size_t most_discrepancies = 1000;

/// It lasts while the graph has the same value there, or none, whatever the database comes to have.
inline db::Trait trait_of(const Discrepancy& discrepancy) {
  db::Item item = discrepancy.item();
  if (!discrepancy.in_graph) item.metadata.value = {};
  return db::Digest::of(item).sum + (discrepancy.in_graph ? 1 : 0);
}

/// Whether a graph or a stage is still as it was when the discrepancy was found.
template <class Holder>
bool still_has(const Holder& holder, const Discrepancy& discrepancy) {
  return discrepancy.in_graph ? holder.has_value(*discrepancy.in_graph) : !holder.has(discrepancy.item());
}

}  // namespace ifmap_v1::sync
