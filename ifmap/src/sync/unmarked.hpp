#pragma once

#include <algorithm>
#include <vector>

#include "ifmap/db/stage.hpp"

namespace ifmap::sync {

/// The items that a server was sent after its marker: a batch whose generation has not been announced yet.
/// Another server may truthfully show the same generation without them.
class Unmarked {
 public:
  void add(const db::Item& item) {
    name_bytes_ += item.node.name.size() + item.node.type.size() + item.metadata.name.size() +
                   item.metadata.xml_namespace.size() +
                   (item.peer ? item.peer->name.size() + item.peer->type.size() : 0);
    if (items_.size() >= most_listed || name_bytes_ > most_name_bytes) add_unknown();
    if (!has_unknown_)
      items_.push_back({item.node, item.peer, {item.metadata.name, item.metadata.xml_namespace}});
  }

  /// There are some, but we cannot say which.
  void add_unknown() {
    has_unknown_ = true;
    items_.clear();
  }

  void add(const Unmarked& other) {
    if (other.has_unknown_) add_unknown();
    for (const db::Item& item : other.items_) add(item);
  }

  [[nodiscard]] bool may_be_missing_from(const db::Stage& stage) const {
    if (has_unknown_) return stage.pending().deleted > 0;
    return std::ranges::any_of(items_, [&](const db::Item& item) { return stage.is_missing(item); });
  }

 private:
  static constexpr std::size_t most_listed = 10'000;

  static constexpr std::size_t most_name_bytes = 10'000'000;

  std::vector<db::Item> items_;
  std::size_t name_bytes_ = 0;
  bool has_unknown_ = false;
};

}  // namespace ifmap::sync
