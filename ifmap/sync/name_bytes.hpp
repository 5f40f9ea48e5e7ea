#pragma once

#include <cstddef>

#include "ifmap/db/item.hpp"

namespace ifmap_v1::sync {

/// The length of all that names an item, for bounding the lists that keep items without their values.
inline std::size_t name_bytes(const db::Item& item) {
  const auto size_of = [](const db::NodeId& node) { return node.type.size() + node.name.size(); };
  return size_of(item.node) + (item.peer ? size_of(*item.peer) : 0) + item.metadata.name.size() +
         item.metadata.xml_namespace.size();
}

}  // namespace ifmap_v1::sync
