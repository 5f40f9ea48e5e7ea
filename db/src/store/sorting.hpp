#pragma once

#include <vector>

#include "db/src/store/store.hpp"

namespace ifmap_v1::db {

// For a store that has no indexes yet.
/// By type and name.
std::vector<Slot> sort_nodes(const Store& store);
std::vector<UuidEntry> sort_uuids(const Store& store);

/// By type and name.
std::vector<Slot> sorted_nodes(const Store& store);
/// By type, ends and namespace.
std::vector<Slot> sorted_links(const Store& store);

}  // namespace ifmap_v1::db
