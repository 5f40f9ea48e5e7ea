#include "db/src/claims.hpp"

#include <utility>

#include "db/internal/id_perms.hpp"

namespace ifmap_v1::db {
namespace {

std::optional<NodeId> node_at(const End& end, const Store& store) {
  if (const auto* id = std::get_if<NodeId>(&end)) return *id;
  const Slot node = store.find(std::get<Uuid>(end));
  if (node == no_slot) return std::nullopt;
  return id_of(store.node_key(node));
}

/// The node's name, and its UUID if that leads to it.
std::vector<std::optional<End>> ways_to_name(std::optional<NodeKey> key, const Store& store) {
  if (!key) return {std::nullopt};
  std::vector<std::optional<End>> ways{id_of(*key)};
  const Slot node = store.find(*key);
  const Slot item = node == no_slot ? no_slot : store.find_property(node, id_perms);
  const std::optional<Uuid> uuid = item == no_slot ? std::nullopt : store.uuid_of(item);
  if (uuid && store.find(*uuid) == node) ways.emplace_back(*uuid);
  return ways;
}

/// Null where an end is no UUID.
std::array<const Uuid*, 2> uuids_at_ends(const Wish& wish) {
  return {std::get_if<Uuid>(&wish.node), wish.peer ? std::get_if<Uuid>(&*wish.peer) : nullptr};
}

}  // namespace

Wish::Wish(End one, std::optional<End> other, std::string_view its_name, std::string_view its_namespace)
    : node{std::move(one)}, peer{std::move(other)}, name{its_name}, xml_namespace{its_namespace} {
  if (peer && *peer < node) std::swap(node, *peer);
}

std::optional<Item> Wish::target_in(const Store& store) const {
  std::optional<NodeId> one = node_at(node, store);
  std::optional<NodeId> other = peer ? node_at(*peer, store) : std::nullopt;
  if (!one || other.has_value() != peer.has_value()) return std::nullopt;
  return Item{std::move(*one), std::move(other), {name, xml_namespace}};
}

std::optional<Value>& Claims::at(const Wish& wish) {
  auto& [kept, value] = *values_.try_emplace(wish).first;
  for (const Uuid* uuid : uuids_at_ends(wish)) {
    if (uuid != nullptr) by_uuid_[*uuid].insert(&kept);
  }
  return value;
}

// NOLINTNEXTLINE(bugprone-exception-escape): comparing variants throws only in a branch that is never taken
void Claims::prune(const Wish& wish) noexcept {
  const auto claim = values_.find(wish);
  if (claim->second) return;
  for (const Uuid* uuid : uuids_at_ends(wish)) {
    const auto wishes = uuid == nullptr ? by_uuid_.end() : by_uuid_.find(*uuid);
    if (wishes == by_uuid_.end()) continue;
    wishes->second.erase(&claim->first);
    if (wishes->second.empty()) by_uuid_.erase(wishes);
  }
  values_.erase(claim);
}

const Value* Claims::value_of(const ItemKey& key, const Store& store) const {
  if (empty()) return nullptr;
  for (const std::optional<End>& node : ways_to_name(key.node, store)) {
    for (const std::optional<End>& peer : ways_to_name(key.peer, store)) {
      const auto claim = values_.find(Wish{*node, peer, key.name, key.xml_namespace});
      if (claim != values_.end() && claim->second) return &*claim->second;
    }
  }
  return nullptr;
}

std::vector<const Wish*> Claims::naming(std::span<const Uuid> uuids) const {
  std::vector<const Wish*> found;
  for (const Uuid uuid : uuids) {
    const auto wishes = by_uuid_.find(uuid);
    if (wishes != by_uuid_.end()) found.insert(found.end(), wishes->second.begin(), wishes->second.end());
  }
  return found;
}

std::vector<Uuid> Claims::uuids() const {
  std::vector<Uuid> all;
  all.reserve(by_uuid_.size());
  for (const auto& [uuid, wishes] : by_uuid_) all.push_back(uuid);
  return all;
}

}  // namespace ifmap_v1::db
