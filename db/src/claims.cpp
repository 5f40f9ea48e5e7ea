#include "db/src/claims.hpp"

#include <utility>

namespace ifmap_v1::db {
namespace {

Item with_sorted_ends(Item item) {
  if (item.peer && *item.peer < item.node) std::swap(item.node, *item.peer);
  return item;
}

std::optional<NodeId> node_at(const End& end, const Store& store) {
  if (const auto* id = std::get_if<NodeId>(&end)) return *id;
  const Slot node = store.find(std::get<Uuid>(end));
  return node == no_slot ? std::nullopt : std::optional{id_of(store.node_key(node))};
}

}  // namespace

Claims::Wish::Wish(const LocalItem& item)
    : node{item.node}, peer{item.peer}, name{item.metadata.name, item.metadata.xml_namespace} {
  if (peer && *peer < node) std::swap(node, *peer);
}

std::set<Uuid> Claims::Wish::uuids() const {
  std::set<Uuid> all;
  for (const End* end : {&node, peer ? &*peer : &node}) {
    if (const auto* uuid = std::get_if<Uuid>(end)) all.insert(*uuid);
  }
  return all;
}

std::vector<Item> Claims::add(const LocalItem& item, const Store& store) {
  const Wish wish{item};
  for (const Uuid uuid : wish.uuids()) by_uuid_[uuid].insert(wish);
  Claim& claim = claims_[wish];
  claim.value = item.metadata.value;
  std::vector<Item> affected;
  retarget(claim, target_of(wish, store), affected);
  return affected;
}

std::vector<Item> Claims::remove(const LocalItem& item) {
  std::vector<Item> affected;
  const auto claim = claims_.find(Wish{item});
  if (claim == claims_.end()) return affected;
  retarget(claim->second, std::nullopt, affected);
  for (const Uuid uuid : claim->first.uuids()) {
    by_uuid_[uuid].erase(claim->first);
    if (by_uuid_[uuid].empty()) by_uuid_.erase(uuid);
  }
  claims_.erase(claim);
  return affected;
}

std::vector<Item> Claims::resolve(const std::set<Uuid>& changed, const Store& store) {
  std::vector<Item> affected;
  for (const Uuid uuid : changed) {
    const auto wishes = by_uuid_.find(uuid);
    if (wishes == by_uuid_.end()) continue;
    for (const Wish& wish : wishes->second) retarget(claims_.at(wish), target_of(wish, store), affected);
  }
  return affected;
}

const Value* Claims::value_of(const ItemKey& key) const {
  if (by_target_.empty()) return nullptr;
  Item item{.node = id_of(key.node), .metadata = {std::string{key.name}, std::string{key.xml_namespace}}};
  if (key.peer) item.peer = id_of(*key.peer);
  const auto found = by_target_.find(with_sorted_ends(std::move(item)));
  return found == by_target_.end() ? nullptr : &found->second->value;
}

std::set<Uuid> Claims::uuids() const {
  std::set<Uuid> all;
  for (const auto& [uuid, wishes] : by_uuid_) all.insert(uuid);
  return all;
}

void Claims::retarget(Claim& claim, std::optional<Item> target, std::vector<Item>& affected) {
  if (claim.target) {
    auto entry = by_target_.lower_bound(*claim.target);
    while (entry->second != &claim) ++entry;
    by_target_.erase(entry);
    affected.push_back(*claim.target);
  }
  claim.target = std::move(target);
  if (!claim.target) return;
  by_target_.emplace(*claim.target, &claim);
  affected.push_back(*claim.target);
}

std::optional<Item> Claims::target_of(const Wish& wish, const Store& store) {
  const std::optional<NodeId> node = node_at(wish.node, store);
  const std::optional<NodeId> peer = wish.peer ? node_at(*wish.peer, store) : std::nullopt;
  if (!node || peer.has_value() != wish.peer.has_value()) return std::nullopt;
  return with_sorted_ends({*node, peer, wish.name});
}

}  // namespace ifmap_v1::db
