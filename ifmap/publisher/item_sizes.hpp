#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include "ifmap/db/item.hpp"
#include "ifmap/limits.hpp"

namespace ifmap_v1::publisher {

/// A server sends all the values of a node, or of the links between two nodes, as one resultItem. So it is
/// their sum that must be within a subscriber's max-item-size.
class ItemSizes {
 public:
  explicit ItemSizes(const Limits& limits) : most_{limits.max_item_size} {}

  /// Throws std::invalid_argument if that takes its resultItem over the limit.
  void add(const db::Item& value);

 private:
  struct Sizes {
    std::size_t as_sent = 0;
    std::size_t spelled_out = 0;
  };

  std::size_t most_;
  std::unordered_map<std::uint64_t, Sizes> sizes_;  ///< By a hash of the ends.
  std::string xml_;
};

}  // namespace ifmap_v1::publisher
