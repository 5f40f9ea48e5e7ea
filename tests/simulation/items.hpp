#pragma once

#include <string>

#include "ifmap/names.hpp"
#include "tests/simulation/model.hpp"

// Between the model's numbers and real items.
namespace ifmap_v1::sim {

inline db::Item item_of(ItemNumber item, Contents::Version version) {
  if (item == root_item) return {config_root(), {}, contrail_metadata("id-perms", std::to_string(version))};
  return {config_root(), db::NodeId{"n", std::to_string(item)},
          contrail_metadata("link", std::to_string(version))};
}

inline ItemNumber number_of(const db::Item& item) {
  if (!item.peer) return root_item;
  return std::stoull((item.node == config_root() ? *item.peer : item.node).name);
}

}  // namespace ifmap_v1::sim
