#include "db/internal/backlog.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "db/internal/id_perms.hpp"

namespace ifmap_v1::db {
namespace {

template <class Id, class OneChange>
void merge_into(std::map<Id, OneChange>& merged, OneChange later) {
  const auto found = merged.find(later.id);
  if (found == merged.end()) {
    Id id = later.id;
    merged.emplace(std::move(id), std::move(later));
    return;
  }
  OneChange& earlier = found->second;
  const bool existed = earlier.kind != ChangeKind::added;
  const bool exists = later.kind != ChangeKind::deleted;
  earlier.replaced = existed && exists &&
                     (earlier.replaced || later.replaced || later.kind == ChangeKind::added ||
                      has_new_uuid(earlier.before, later.after));
  earlier.after = std::move(later.after);
  if (existed) earlier.kind = exists ? ChangeKind::changed : ChangeKind::deleted;
  if (existed == exists && !earlier.replaced && earlier.before == earlier.after) merged.erase(found);
}

}  // namespace

void Backlog::add(Changes changes) {
  if (only_commit_.empty() && nodes_.empty() && links_.empty()) {
    only_commit_ = std::move(changes);
    return;
  }
  merge(std::exchange(only_commit_, {}));
  merge(std::move(changes));
}

void Backlog::merge(Changes changes) {
  for (Change& change : changes) {
    if (auto* node = std::get_if<NodeChange>(&change)) {
      merge_into(nodes_, std::move(*node));
    } else {
      merge_into(links_, std::get<LinkChange>(std::move(change)));
    }
  }
}

Changes Backlog::take() {
  Changes changes = std::exchange(only_commit_, {});
  for (auto& [id, node] : std::exchange(nodes_, {})) changes.emplace_back(std::move(node));
  for (auto& [id, link] : std::exchange(links_, {})) changes.emplace_back(std::move(link));
  return changes;
}

void order_for_delivery(Changes& changes) {
  const auto phase = [](const Change& change) -> std::size_t {
    const auto* link = std::get_if<LinkChange>(&change);
    if (link == nullptr) return 1;
    return link->kind == ChangeKind::deleted ? 0 : 2;
  };
  if (std::ranges::is_sorted(changes, {}, phase)) return;
  std::array<Changes, 3> phases;
  for (Change& change : changes) phases.at(phase(change)).push_back(std::move(change));
  changes.clear();
  for (Changes& some : phases) std::ranges::move(some, std::back_inserter(changes));
}

}  // namespace ifmap_v1::db
