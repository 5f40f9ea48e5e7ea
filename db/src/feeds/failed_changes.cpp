#include "db/src/feeds/failed_changes.hpp"

#include <algorithm>
#include <iterator>

namespace ifmap_v1::db {
namespace {

template <class NodeOrLinkChange>
NodeOrLinkChange combined(const NodeOrLinkChange& earlier, const NodeOrLinkChange& later) {
  NodeOrLinkChange both = later;
  if (earlier.kind == ChangeKind::added && later.kind == ChangeKind::deleted) return both;
  both.before = earlier.before;
  if (later.kind == ChangeKind::deleted) return both;
  both.kind = earlier.kind == ChangeKind::added ? ChangeKind::added : ChangeKind::changed;
  both.replaced = both.kind == ChangeKind::changed &&
                  (earlier.replaced || later.replaced || earlier.kind == ChangeKind::deleted);
  return both;
}

/// For edits that hold only what differs. `before` gets every value that the callback may have to take out.
void combine_differences(const NodeChange& earlier, const NodeChange& later, NodeChange& both) {
  if (both.kind != ChangeKind::added) {
    both.before.clear();
    std::ranges::set_union(earlier.before, later.before, std::back_inserter(both.before));
  }
  std::ranges::set_difference(earlier.after, later.before, std::back_inserter(both.after));
  std::ranges::sort(both.after);
}

}  // namespace

void FailedChanges::merge(Changes& later) {
  for (; !later.empty(); later.pop_back())
    std::visit([this](const auto& change) { this->merge(change); }, later.back());
}

void FailedChanges::merge(const NodeChange& later) {
  const auto [earlier, is_new] = nodes_.try_emplace(later.id, later);
  if (is_new) return;
  NodeChange both = combined(earlier->second, later);
  if (only_changed_properties_) combine_differences(earlier->second, later, both);
  earlier->second = std::move(both);
}

void FailedChanges::merge(const LinkChange& later) {
  Links& from = deleted_links_.contains(later.id) ? deleted_links_ : other_links_;
  const auto [earlier, is_new] = from.try_emplace(later.id, later);
  if (!is_new) earlier->second = combined(earlier->second, later);
  Links& to = later.kind == ChangeKind::deleted ? deleted_links_ : other_links_;
  to.insert(from.extract(earlier));
}

Changes FailedChanges::first(std::size_t most) const {
  Changes changes;
  const auto copy_from = [&](const auto& part) {
    for (auto next = part.begin(); next != part.end() && changes.size() < most; ++next)
      changes.emplace_back(next->second);
  };
  copy_from(deleted_links_);
  copy_from(nodes_);
  copy_from(other_links_);
  return changes;
}

void FailedChanges::erase_first(std::size_t count) noexcept {
  const auto erase_from = [&](auto& part) {
    for (; count > 0 && !part.empty(); --count) part.erase(part.begin());
  };
  erase_from(deleted_links_);
  erase_from(nodes_);
  erase_from(other_links_);
}

}  // namespace ifmap_v1::db
