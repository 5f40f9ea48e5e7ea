#include "ifmap/db/fields.hpp"

#include <algorithm>
#include <iterator>

namespace ifmap_v1::db {

std::vector<Value> Fields::select(std::string_view path) const {
  const std::string_view property = path.substr(0, path.find('/'));
  if (link_ == nullptr) path.remove_prefix(std::min(property.size() + 1, path.size()));
  std::vector<Value> found;
  for (const Metadata& each : values_) {
    if (link_ != nullptr || each.name == property)
      std::ranges::move(detail::select(each.value, path), std::back_inserter(found));
  }
  return found;
}

std::string Fields::owner() const {
  const auto label = [](const NodeId& node) { return node.type + ":" + node.name; };
  if (link_ == nullptr) return label({std::string{node_type_}, std::string{node_name_}});
  return link_->type + " between " + label(link_->ends[0]) + " and " + label(link_->ends[1]);
}

}  // namespace ifmap_v1::db
