#include "db/src/subgraphs.hpp"

#include <algorithm>
#include <iterator>
#include <unordered_set>
#include <utility>

namespace ifmap::db {
namespace {

std::span<const std::string> followed_at(const Walk& walk, std::string_view node_type) {
  const auto found = walk.follow.find(node_type);
  return found == walk.follow.end() ? std::span<const std::string>{} : found->second;
}

std::vector<Slot> without(const std::vector<Slot>& these, const std::vector<Slot>& those) {
  std::vector<Slot> rest;
  std::ranges::set_difference(these, those, std::back_inserter(rest));
  return rest;
}

/// Reports the nodes, or the links, that have entered, changed in or left a subgraph.
template <class OneChange>
void report(const Store& store, OneChange (*as_added)(const Store&, Slot), const std::vector<Slot>& before,
            const std::vector<Slot>& after, const std::vector<const Journal::Record*>& records,
            Changes& changes) {
  std::unordered_map<Slot, const OneChange*> edited;
  for (const Journal::Record* record : records) {
    const auto* change = std::get_if<OneChange>(&record->change);
    if (change == nullptr || !edited.emplace(record->slot, change).second) continue;
    if (std::ranges::binary_search(before, record->slot) && std::ranges::binary_search(after, record->slot)) {
      changes.emplace_back(*change);
    }
  }
  if (&before == &after) return;
  for (const Slot entered : without(after, before)) changes.emplace_back(as_added(store, entered));
  for (const Slot left : without(before, after)) {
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
  Subgraph& subgraph = all_.emplace_back(Subgraph{std::move(walk), std::move(subscriber)});
  by_start_.emplace(subgraph.walk.start, &subgraph);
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

std::map<Subgraphs::Subgraph*, Subgraphs::Records> Subgraphs::touched_by(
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
        if (std::ranges::count(followed_at(subgraph->walk, link.ends.at(end).type), link.type) > 0) {
          touched[subgraph].push_back(&record);
        }
      }
    }
  }
  return touched;
}

Subgraphs::Members Subgraphs::walk(const Store& store, const Walk& plan) {
  const Slot start = store.find(key_of(plan.start));
  if (start == no_slot) return {};
  Members members{.nodes = {start}};
  std::unordered_set<Slot> seen{start};
  for (std::size_t next = 0; next < members.nodes.size(); ++next) {
    const Slot node = members.nodes[next];
    for (const std::string& type : followed_at(plan, store.node_key(node).type)) {
      store.for_each_link(node, type, [&](Slot link) {
        members.links.push_back(link);
        for (const Slot end : store.ends(link)) {
          if (seen.insert(end).second) members.nodes.push_back(end);
        }
      });
    }
  }
  std::ranges::sort(members.nodes);
  std::ranges::sort(members.links);
  members.links.erase(std::ranges::unique(members.links).begin(),
                      members.links.end());  // Followed from both ends.
  return members;
}

void Subgraphs::update(const Store& store, Subgraph& subgraph, const Records& records) {
  const auto is_edit = [](const Journal::Record* record) {
    return std::visit([](const auto& change) { return change.kind == ChangeKind::changed; }, record->change);
  };
  std::optional<Members> walked;
  if (records.empty() || !std::ranges::all_of(records, is_edit)) walked = walk(store, subgraph.walk);
  const Members& before = subgraph.members;
  const Members& after = walked ? *walked : before;

  Changes changes;
  report(store, node_added, before.nodes, after.nodes, records, changes);
  report(store, link_added, before.links, after.links, records, changes);
  if (walked) set_members(subgraph, std::move(*walked));
  subgraph.subscriber->offer(std::move(changes));
}

void Subgraphs::set_members(Subgraph& subgraph, Members members) {
  for (const Slot entered : without(members.nodes, subgraph.members.nodes))
    by_node_[entered].push_back(&subgraph);
  for (const Slot left : without(subgraph.members.nodes, members.nodes)) {
    std::erase(by_node_[left], &subgraph);
    if (by_node_[left].empty()) by_node_.erase(left);
  }
  subgraph.members = std::move(members);
}

void Subgraphs::forget_ended() {
  all_.remove_if([this](Subgraph& subgraph) {
    if (!subgraph.subscriber->ended()) return false;
    set_members(subgraph, {});
    auto start = by_start_.lower_bound(subgraph.walk.start);
    while (start->second != &subgraph) ++start;
    by_start_.erase(start);
    return true;
  });
}

}  // namespace ifmap::db
