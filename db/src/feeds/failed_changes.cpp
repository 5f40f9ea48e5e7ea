#include "db/src/feeds/failed_changes.hpp"

namespace ifmap_v1::db {
namespace {

/// `before` stays what the callback last accepted. A value from the failed call may be the one that it throws
/// at, and no repair could take that out again.
template <class NodeOrLinkChange>
NodeOrLinkChange combined(const NodeOrLinkChange& earlier, const NodeOrLinkChange& later) {
  NodeOrLinkChange both = later;
  both.before = earlier.before;
  if (later.kind == ChangeKind::deleted) return both;
  both.kind = earlier.kind == ChangeKind::added ? ChangeKind::added : ChangeKind::changed;
  both.replaced = earlier.replaced || later.replaced || earlier.kind == ChangeKind::deleted;
  return both;
}

}  // namespace

void FailedChanges::merge(Changes& later) {
  for (; !later.empty(); later.pop_back())
    std::visit([this](const auto& change) { this->merge(change); }, later.back());
}

void FailedChanges::merge(const NodeChange& later) {
  const auto [earlier, is_new] = nodes_.try_emplace(later.id, later);
  if (!is_new) earlier->second = combined(earlier->second, later);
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
