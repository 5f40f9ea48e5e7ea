#include "ifmap/sync/changes_since_marker.hpp"

#include <algorithm>

#include "ifmap/sync/name_bytes.hpp"

namespace ifmap_v1::sync {
namespace {

// Beyond these the list is given up, so a publisher that never marks again costs bounded memory.
constexpr std::size_t most_listed = 10'000;
constexpr std::size_t most_name_bytes = 10'000'000;

}  // namespace

void ChangesSinceMarker::add(const db::Item& item) {
  if (knowledge_ == Knowledge::none) return;
  const db::Metadata& metadata = item.metadata;
  if (!items_.insert({item.node, item.peer, {metadata.name, metadata.xml_namespace}}).second) return;
  name_bytes_ += name_bytes(item);
  if (items_.size() > most_listed || name_bytes_ > most_name_bytes)
    *this = ChangesSinceMarker{Knowledge::none};
}

void ChangesSinceMarker::add(const ChangesSinceMarker& other) {
  knowledge_ = std::max(knowledge_, other.knowledge_);
  if (knowledge_ == Knowledge::none) items_.clear();
  for (const db::Item& item : other.items_) add(item);
}

bool ChangesSinceMarker::may_be_undone_by(const db::SyncStage& stage) const {
  if (knowledge_ == Knowledge::none) return !stage.pending().empty();
  return std::ranges::any_of(items_, [&](const db::Item& item) { return stage.would_change(item); });
}

}  // namespace ifmap_v1::sync
