#pragma once

#include <algorithm>
#include <charconv>
#include <string>

#include "ifmap/db/view.hpp"
#include "ifmap/names.hpp"
#include "tests/simulation/model.hpp"

// Between the model's numbers and real items.
namespace ifmap_v1::sim {

inline db::NodeId node_of(ItemNumber item) { return {"n", std::to_string(item)}; }

inline db::Item item_of(ItemNumber item, Contents::Version version, const Shape& shape = {}) {
  if (item == root_item) return {config_root(), {}, contrail_metadata("id-perms", std::to_string(version))};
  if (shape.bag.contains(item)) {
    db::Metadata value = contrail_metadata("tag", std::to_string(item) + "." + std::to_string(version));
    value.cardinality = db::Cardinality::multi;
    return {config_root(), {}, value};
  }
  const bool is_deep = shape.chain.contains(item) && item > shape.chain.first;
  return {is_deep ? node_of(item - 1) : config_root(), node_of(item),
          contrail_metadata("link", std::to_string(version))};
}

/// For the bag it is the number of the value that the item holds.
inline ItemNumber number_of(const db::Item& item) {
  if (item.metadata.name == "tag") return std::stoull(item.metadata.value.content);
  if (!item.peer) return root_item;
  const auto number = [](const db::NodeId& node) {
    return node == config_root() ? 0 : std::stoull(node.name);
  };
  return std::max(number(item.node), number(*item.peer));
}

inline Contents contents_of(const db::View& view) {
  Contents read;
  const std::optional<db::Node> root = view.find("config-root", "root");
  if (!root) return read;
  const auto number = [](std::string_view text) {
    unsigned value = 0;
    std::from_chars(text.begin(), text.end(), value);
    return value;
  };
  if (const auto perms = root->property("id-perms")) read.set(root_item, number(perms->content));
  for (const db::Metadata& property : root->properties()) {
    const std::string_view value = property.value.content;
    if (property.name == "tag") read.set(number(value), number(value.substr(value.find('.') + 1)));
  }
  const std::vector<db::Link> at_the_root = root->links();
  for (const db::Link link : at_the_root.size() == view.counts().links ? at_the_root : view.links()) {
    const auto [one, other] = link.ends();
    read.set(std::max(number(one.name()), number(other.name())), number(link.value().content));
  }
  return read;
}

}  // namespace ifmap_v1::sim
