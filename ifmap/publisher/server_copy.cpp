#include "ifmap/publisher/server_copy.hpp"

#include "ifmap/protocol/marker_item.hpp"
#include "ifmap/protocol/metadata.hpp"

namespace ifmap_v1::publisher {

bool ServerCopy::apply(const Entry& entry) {
  const db::Item& item = entry.item;
  const bool is_ours = entry.publisher_id == publisher_id_;
  marker_.observe(entry);
  if (entry.kind == EntryKind::notified || protocol::is_marker(item.metadata)) return is_ours;

  // A single value has one owner, who is whoever wrote it last.
  const bool is_single = item.metadata.cardinality == db::Cardinality::single;
  const bool is_there = entry.kind != EntryKind::deleted;
  if (is_ours && is_there) {
    mirror_.update(item);
  } else if (is_ours || is_single) {
    mirror_.remove(item);
  }
  if (!is_ours && is_there) {
    others_.update(item);
  } else if (others_.size() > 0 && (!is_ours || is_single)) {
    others_.remove(item);
  }
  return is_ours;
}

void ServerCopy::on_deleting(std::span<const db::Item> items) {
  for (const db::Item& item : items) {
    mirror_.forget_surplus(item);
    others_.cede(item);
  }
}

void ServerCopy::move_to(Goal goal) {
  if (goal.graph != goal_.graph) mirror_.move_to(goal.graph);
  goal_ = std::move(goal);
}

std::vector<db::Item> ServerCopy::values_to_write(db::Pinned::Place item) {
  std::vector<db::Item> values = mirror_.lacking_at(item);
  if (values.empty() || !others_.stand_in_for(values.front())) return values;
  mirror_.update(values.front());
  return {};
}

std::string ServerCopy::a_difference() const {
  const auto [lacking, overfull, surplus] = mirror_.gap();
  if (!lacking.empty()) return protocol::describe(mirror_.goal_at(lacking.front()).front());
  if (!overfull.empty()) return protocol::describe(mirror_.goal_at(overfull.front()).front());
  return surplus.empty() ? "the marker" : protocol::describe(mirror_.surplus_at(surplus.front()).value());
}

}  // namespace ifmap_v1::publisher
