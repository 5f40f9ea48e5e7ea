#include "ifmap/sync/evidence/changes_since_marker.hpp"

#include <algorithm>

namespace ifmap_v1::sync {
namespace {

// Beyond these the list is given up, so a publisher that never marks again costs bounded memory.
constexpr std::size_t most_listed = 10'000;
constexpr std::size_t most_name_bytes = 10'000'000;

std::size_t name_bytes(const db::Item& item) {
  const auto size_of = [](const db::NodeId& node) { return node.type.size() + node.name.size(); };
  return size_of(item.node) + (item.peer ? size_of(*item.peer) : 0) + item.metadata.name.size() +
         item.metadata.xml_namespace.size();
}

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
  if (knowledge_ == Knowledge::none) return !stage.difference().empty();
  return std::ranges::any_of(items_, [&](const db::Item& item) { return stage.differs_in(item); });
}

}  // namespace ifmap_v1::sync
