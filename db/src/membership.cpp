#include "db/src/membership.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace ifmap_v1::db {
namespace {

std::span<const std::string> followed_at(const Walk& walk, std::string_view node_type) {
  const auto found = walk.follow.find(node_type);
  return found == walk.follow.end() ? std::span<const std::string>{} : found->second;
}

/// `moves.entered` holds all of the new set.
void compare_with(std::unordered_set<Slot> old, Membership::Moves& moves) {
  std::erase_if(moves.entered, [&](Slot slot) { return old.erase(slot) > 0; });
  moves.left.assign(old.begin(), old.end());
  std::ranges::sort(moves.left);
}

}  // namespace

bool Membership::follows(std::string_view node_type, const std::string& link_type) const {
  return std::ranges::count(followed_at(walk_, node_type), link_type) > 0;
}

Membership::Delta Membership::update(const Store& store, const Records& records) {
  if (records.empty() || store.find(key_of(walk_.start)) != start_) return walk_again(store);
  // Any other node comes and goes with a link.
  Records added;
  Records deleted;
  for (const Journal::Record* record : records) {
    const auto* link = std::get_if<LinkChange>(&record->change);
    if (link == nullptr || link->kind == ChangeKind::changed) continue;
    Records& alike = link->kind == ChangeKind::added ? added : deleted;
    if (alike.empty() || alike.back() != record)
      alike.push_back(record);  // It may be followed from both ends.
  }
  if (deleted.empty()) return grow(store, added);
  std::optional<Delta> delta = added.empty() ? drop_leaves(store, deleted) : std::nullopt;
  return delta ? std::move(*delta) : walk_again(store);
}

Membership::Delta Membership::walk_again(const Store& store) {
  std::unordered_set<Slot> old_nodes = std::exchange(nodes_, {});
  std::unordered_set<Slot> old_links = std::exchange(links_, {});
  Delta delta;
  start_ = store.find(key_of(walk_.start));
  if (start_ != no_slot) delta.nodes.entered.push_back(*nodes_.insert(start_).first);
  spread(store, delta);
  compare_with(std::move(old_nodes), delta.nodes);
  compare_with(std::move(old_links), delta.links);
  return delta;
}

Membership::Delta Membership::grow(const Store& store, const Records& added_links) {
  Delta delta;
  for (const Journal::Record* record : added_links) enter(store, record->slot, delta);
  spread(store, delta);
  return delta;
}

/// A leaf had one link here, so nothing was reached through it.
std::optional<Membership::Delta> Membership::drop_leaves(const Store& store, const Records& deleted_links) {
  std::map<Slot, std::size_t> links_lost;
  for (const Journal::Record* record : deleted_links) {
    for (const Slot end : record->ends) ++links_lost[end];
  }
  const auto was_leaf = [&](Slot node) {
    return node != start_ && links_lost[node] == 1 &&
           !store.any_link(node, std::nullopt, [this](Slot link) { return links_.contains(link); });
  };
  Delta delta;
  for (const Journal::Record* record : deleted_links) {
    const auto* const leaf = std::ranges::find_if(record->ends, was_leaf);
    if (leaf == record->ends.end()) return std::nullopt;
    delta.nodes.left.push_back(*leaf);
    delta.links.left.push_back(record->slot);
  }
  for (const Slot node : delta.nodes.left) nodes_.erase(node);
  for (const Slot link : delta.links.left) links_.erase(link);
  return delta;
}

void Membership::enter(const Store& store, Slot link, Delta& delta) {
  if (!links_.insert(link).second) return;
  delta.links.entered.push_back(link);
  for (const Slot end : store.ends(link)) {
    if (nodes_.insert(end).second) delta.nodes.entered.push_back(end);
  }
}

void Membership::spread(const Store& store, Delta& delta) {
  // NOLINTNEXTLINE(modernize-loop-convert): it grows meanwhile
  for (std::size_t next = 0; next < delta.nodes.entered.size(); ++next) {
    const Slot node = delta.nodes.entered[next];
    for (const std::string& type : followed_at(walk_, store.node_key(node).type))
      store.for_each_link(node, type, [&](Slot link) { enter(store, link, delta); });
  }
}

}  // namespace ifmap_v1::db
