#pragma once

#include <set>
#include <string>

#include "db/src/feeds/touches.hpp"
#include "ifmap/db/changes.hpp"

namespace ifmap_v1::db {

/// What a Filter selects.
class Selection {
 public:
  explicit Selection(const Filter& filter)
      : types_{filter.types.begin(), filter.types.end()},
        link_types_{filter.link_types.begin(), filter.link_types.end()} {}

  /// `store` has what was touched. A property goes with its node.
  [[nodiscard]] bool has(const Touch& touch, const Store& store) const {
    if (types_.empty() && link_types_.empty()) return true;
    if (touch.kind == Touch::Kind::link) return link_types_.contains(store.item_name(touch.slot));
    const Slot node = touch.kind == Touch::Kind::node ? touch.slot : store.ends(touch.slot)[0];
    return types_.contains(store.node_key(node).type);
  }

  /// All that it selects, as additions.
  [[nodiscard]] Touches contents(const Store& store) const {
    Touches selected = all_as_added(store);
    std::erase_if(selected, [&](const Touch& touch) { return !has(touch, store); });
    selected.shrink_to_fit();
    return selected;
  }

 private:
  std::set<std::string, std::less<>> types_;
  std::set<std::string, std::less<>> link_types_;
};

}  // namespace ifmap_v1::db
