#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "ifmap/db/changes.hpp"
#include "ifmap/db/view.hpp"

namespace ifmap_v1::db {

/// For DependencyRule::via: the node itself has changed.
inline constexpr const char* itself = "";

/// When a node of `type` is reached `via` a link type, or has changed itself, it depends on the change, and
/// so do its links of the types in `follow`. Their far ends are reached in turn.
struct DependencyRule {
  std::string type;
  std::string via;
  std::vector<std::string> follow = {};
};

struct Affected {
  std::set<NodeId> nodes;
  std::set<LinkId> links;
};

/// What to look at again: all that has changed, and all that depends on it. A changed link reaches both of
/// its ends. Some of the result may have been deleted.
Affected affected_by(const View& view, const Changes& changes, std::span<const DependencyRule> rules);

}  // namespace ifmap_v1::db
