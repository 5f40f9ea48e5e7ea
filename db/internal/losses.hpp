#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "ifmap/db/item.hpp"

namespace ifmap_v1::db {

class Version;

/// What the graph would lose if a stage were committed. It is quick to make, and any thread can then take its
/// time over it.
class Losses {
 public:
  /// Its text lasts as long as the Losses do.
  struct OfNode {
    std::string_view type;
    std::string_view name;
    std::uint32_t properties = 0;
    std::uint32_t links = 0;
    bool is_whole = false;  ///< Nothing of the node would be left.
  };

  /// In no order. A link counts at both of its ends.
  [[nodiscard]] std::vector<OfNode> by_node() const;
  /// Without values. The node is the `node` of each.
  [[nodiscard]] std::vector<Item> items_of(const NodeId& node, std::size_t most) const;

 private:
  friend struct Access;

  std::shared_ptr<const Version> version_;
  std::vector<std::uint32_t> items_;          ///< Slots in the version, as are these:
  std::vector<std::uint32_t> written_nodes_;  ///< The stage gives them an item, so they stay.
};

}  // namespace ifmap_v1::db
