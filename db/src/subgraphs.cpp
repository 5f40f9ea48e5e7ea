#include "db/src/subgraphs.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace ifmap_v1::db {
namespace {

/// Reports the nodes, or the links, that have entered, changed in or left a subgraph.
template <class OneChange>
void report(const Store& store, OneChange (*as_added)(const Store&, Slot),
            const std::unordered_set<Slot>& members, Membership::Moves& moves, const Records& records,
            Changes& changes) {
  std::ranges::sort(moves.entered);
  std::unordered_map<Slot, const OneChange*> edited;
  for (const Journal::Record* record : records) {
    const auto* change = std::get_if<OneChange>(&record->change);
    if (change == nullptr || !edited.emplace(record->slot, change).second) continue;
    if (members.contains(record->slot) && !std::ranges::binary_search(moves.entered, record->slot))
      changes.emplace_back(*change);
  }
  for (const Slot entered : moves.entered) changes.emplace_back(as_added(store, entered));
  for (const Slot left : moves.left) {
    // It leaves as the consumer last saw it, which the store no longer knows if this edit has touched it.
    const auto record = edited.find(left);
    const OneChange last = record == edited.end() ? as_added(store, left) : *record->second;
    changes.emplace_back(
        OneChange{ChangeKind::deleted, last.id, record == edited.end() ? last.after : last.before});
  }
}

}  // namespace

void Subgraphs::add(const Store& store, Walk walk, std::shared_ptr<Subscriber> subscriber) {
  const std::lock_guard lock{adding_};
  forget_ended();
  Subgraph& subgraph = all_.emplace_back(Subgraph{Membership{std::move(walk)}, std::move(subscriber)});
  by_start_.emplace(subgraph.members.start(), &subgraph);
  update(store, subgraph, {});
}

void Subgraphs::publish(const Store& store, std::span<const Journal::Record> records) {
  if (all_.empty()) return;
  bool met_an_ended_one = false;
  for (const auto& [subgraph, its_records] : touched_by(records)) {
    met_an_ended_one = met_an_ended_one || subgraph->subscriber->ended();
    update(store, *subgraph, its_records);
  }
  if (met_an_ended_one) forget_ended();
}

void Subgraphs::walk_all(const Store& store) {
  for (Subgraph& subgraph : all_) update(store, subgraph, {});
}

std::map<Subgraphs::Subgraph*, Records> Subgraphs::touched_by(
    std::span<const Journal::Record> records) const {
  const auto holding = [this](Slot node) {
    const auto found = by_node_.find(node);
    return found == by_node_.end() ? std::span<Subgraph* const>{} : found->second;
  };
  std::map<Subgraph*, Records> touched;
  for (const Journal::Record& record : records) {
    if (const auto* node = std::get_if<NodeChange>(&record.change)) {
      for (Subgraph* subgraph : holding(record.slot)) touched[subgraph].push_back(&record);
      const auto [first, last] = by_start_.equal_range(node->id);
      std::for_each(first, last, [&](const auto& start) { touched[start.second].push_back(&record); });
      continue;
    }
    const LinkId& link = std::get<LinkChange>(record.change).id;
    for (std::size_t end = 0; end < link.ends.size(); ++end) {
      for (Subgraph* subgraph : holding(record.ends.at(end))) {
        if (subgraph->members.follows(link.ends.at(end).type, link.type))
          touched[subgraph].push_back(&record);
      }
    }
  }
  return touched;
}

void Subgraphs::update(const Store& store, Subgraph& subgraph, const Records& records) {
  auto [nodes, links] = subgraph.members.update(store, records);
  for (const Slot node : nodes.entered) by_node_[node].push_back(&subgraph);
  for (const Slot node : nodes.left) unlist(node, subgraph);
  Changes changes;
  report(store, node_added, subgraph.members.nodes(), nodes, records, changes);
  report(store, link_added, subgraph.members.links(), links, records, changes);
  subgraph.subscriber->offer(std::move(changes));
}

void Subgraphs::unlist(Slot node, Subgraph& subgraph) {
  std::erase(by_node_[node], &subgraph);
  if (by_node_[node].empty()) by_node_.erase(node);
}

void Subgraphs::forget_ended() {
  all_.remove_if([this](Subgraph& subgraph) {
    if (!subgraph.subscriber->ended()) return false;
    for (const Slot node : subgraph.members.nodes()) unlist(node, subgraph);
    auto start = by_start_.lower_bound(subgraph.members.start());
    while (start->second != &subgraph) ++start;
    by_start_.erase(start);
    return true;
  });
}

}  // namespace ifmap_v1::db
