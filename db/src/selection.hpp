#pragma once

#include <set>
#include <string>
#include <string_view>

#include "ifmap/db/changes.hpp"

namespace ifmap_v1::db {

/// What one or more Filters select. It starts out selecting nothing.
class Selection {
 public:
  Selection() = default;
  explicit Selection(const Filter& filter)
      : everything_{filter.types.empty() && filter.link_types.empty()},
        types_{filter.types.begin(), filter.types.end()},
        link_types_{filter.link_types.begin(), filter.link_types.end()} {}

  void include(const Selection& other) {
    everything_ = everything_ || other.everything_;
    types_.insert(other.types_.begin(), other.types_.end());
    link_types_.insert(other.link_types_.begin(), other.link_types_.end());
  }

  [[nodiscard]] bool empty() const { return !everything_ && types_.empty() && link_types_.empty(); }
  [[nodiscard]] bool has_node(std::string_view type) const { return everything_ || types_.contains(type); }
  [[nodiscard]] bool has_link(std::string_view type) const {
    return everything_ || link_types_.contains(type);
  }
  [[nodiscard]] bool has(const Change& change) const {
    const auto* node = std::get_if<NodeChange>(&change);
    return node != nullptr ? has_node(node->id.type) : has_link(std::get<LinkChange>(change).id.type);
  }

 private:
  bool everything_ = false;
  std::set<std::string, std::less<>> types_;
  std::set<std::string, std::less<>> link_types_;
};

}  // namespace ifmap_v1::db
