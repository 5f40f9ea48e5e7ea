#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "ifmap/marker.hpp"

namespace ifmap_v1::sim {

/// Items are numbers. Item 1 is the root's id-perms, and the others are links from the root, apart from those
/// of the Shape.
using ItemNumber = std::size_t;
inline constexpr ItemNumber root_item = 1;

struct ItemRange {
  ItemNumber first = 0;
  ItemNumber end = 0;

  [[nodiscard]] bool contains(ItemNumber item) const { return item >= first && item < end; }
};

struct Shape {
  ItemRange chain;  ///< Links that lead away from the root, each from the far end of the one before.
  ItemRange bag;    ///< The values of one bag on the root.

  /// What a server that limits the depth of a subscription leaves out.
  [[nodiscard]] ItemRange too_deep() const { return {chain.first + 255, chain.end}; }
};

/// A graph as plain data: the version of each item, by number.
class Contents {
 public:
  using Version = unsigned;
  static constexpr Version absent = 0;

  [[nodiscard]] Version operator[](ItemNumber item) const { return item < end() ? versions_[item] : absent; }
  [[nodiscard]] ItemNumber end() const { return versions_.size(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool has(ItemNumber item) const { return (*this)[item] != absent; }
  [[nodiscard]] std::size_t count(ItemRange range) const {
    std::size_t found = 0;
    for (ItemNumber item = range.first; item < range.end; ++item) found += has(item) ? 1U : 0U;
    return found;
  }

  void set(ItemNumber item, Version version) {
    if (item >= end()) versions_.resize(item + 1);
    if (versions_[item] != absent) --size_;
    if (version != absent) ++size_;
    versions_[item] = version;
    while (!versions_.empty() && versions_.back() == absent) versions_.pop_back();
  }

  bool operator==(const Contents&) const = default;

 private:
  std::vector<Version> versions_;
  std::size_t size_ = 0;
};

/// All that a server has, or all that one connection has been told.
struct ServerState {
  Contents contents;
  std::optional<Marker> marker;
  /// Whether the root has been purged or rewritten since the marker was set.
  bool marker_is_outdated = false;

  [[nodiscard]] std::optional<Marker> valid_marker() const {
    return marker_is_outdated ? std::nullopt : marker;
  }
};

}  // namespace ifmap_v1::sim
