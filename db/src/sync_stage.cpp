#include "db/internal/sync_stage.hpp"

#include "base/invariant.hpp"
#include "db/internal/id_perms.hpp"
#include "db/internal/reachability.hpp"
#include "db/src/stage_impl.hpp"

namespace ifmap_v1::db {
namespace {

const Store& all_of_first_stage(const Overlay& overlay) {
  invariant(overlay.visible().remote_items() == 0, "the graph is empty, so all of a stage differs from it");
  return overlay.different();
}

}  // namespace

void SyncStage::expect(std::span<const Item* const> items) const {
  const Overlay& overlay = impl().overlay();
  overlay.visible().prefetch(items, Store::Purpose::comparing);
  overlay.different().prefetch(items, Store::Purpose::adding);
}

void SyncStage::keep_missing() { impl().keep_missing(); }
void SyncStage::keep_as(const SyncStage& other) { impl().keep_as(other.impl()); }
void SyncStage::stop_keeping() { impl().stop_keeping(); }
std::size_t SyncStage::kept() const { return impl_ ? impl_->overlay().kept().size() : 0; }

void SyncStage::rebase() {
  if (impl_) {
    impl_->rebase();
  } else {
    revision_ = graph_->revision;
  }
}

Difference SyncStage::pending() const { return impl().overlay().pending(); }
Digest SyncStage::digest() const { return impl().overlay().digest(); }
Digest SyncStage::digest_from(const NodeId& root) const {
  return reachable_digest(all_of_first_stage(impl().overlay()), root);
}

void SyncStage::remove_what_is_cut_off(const NodeId& root) {
  std::vector<Item> cut_off;
  Reachability{root}.for_each_cut_off(all_of_first_stage(impl().overlay()),
                                      [&](const Item& item) { cut_off.push_back(item); });
  for (const Item& item : cut_off) remove(item);
}

SyncStage::Usage SyncStage::usage() const { return impl().overlay().usage(); }

std::size_t SyncStage::size() const {
  const Overlay& overlay = impl().overlay();
  const Difference difference = overlay.pending();
  return overlay.visible().remote_items() + difference.added - difference.deleted;
}

bool SyncStage::has_links(const NodeId& node) const {
  const Overlay& overlay = impl().overlay();
  const auto any_link = [&](const Store& store, auto counts) {
    const Slot slot = store.find(key_of(node));
    bool is_found = false;
    if (slot == no_slot) return false;
    store.scan_links(slot, std::nullopt, [&](const Edge& edge) {
      is_found = counts(edge.item);
      return !is_found;
    });
    return is_found;
  };
  const auto stays = [&](Slot link) { return overlay.visible().is_remote(link) && !overlay.lacks(link); };
  return any_link(overlay.different(), [](Slot) { return true; }) || any_link(overlay.visible(), stays);
}

bool SyncStage::would_change(const Item& item) const { return impl().overlay().would_change(item); }

std::vector<Item> SyncStage::updated_items() const {
  const Store& store = impl().overlay().different();
  std::vector<Item> items;
  store.for_each_item([&](Slot item) { items.push_back(name_of(store.item_key(item))); });
  return items;
}

std::vector<NodeIdentity> SyncStage::updated_nodes() const {
  const Store& store = impl().overlay().different();
  std::vector<NodeIdentity> nodes;
  store.for_each_node([&](Slot node) {
    if (store.degree(node) == 0) return;
    const Slot perms = store.find_property(node, id_perms);
    nodes.push_back({id_of(store.node_key(node)), perms == no_slot ? std::nullopt : store.uuid_of(perms)});
  });
  return nodes;
}

bool SyncStage::is_missing(const Item& item) const {
  const Overlay& overlay = impl().overlay();
  return overlay.lacks(overlay.visible().find(key_of(item)));
}

std::map<std::string, std::size_t> SyncStage::missing_by_type() const {
  const Overlay& overlay = impl().overlay();
  std::map<std::string, std::size_t> counts;
  for (const MissingItems* items : {&overlay.missing(), &overlay.kept()}) {
    for (const auto& [type, count] : items->by_type()) {
      if (count > 0) counts[std::string{overlay.visible().symbol_name(type)}] += count;
    }
  }
  return counts;
}

std::vector<Item> SyncStage::missing_items(const DeletesPage& page) const {
  const Overlay& overlay = impl().overlay();
  const Store& store = overlay.visible();
  std::vector<Item> items;
  std::size_t skipped = 0;
  const auto take = [&](Slot item) {
    if (items.size() == page.limit) return false;
    if (!page.type.empty() && store.symbol_name(store.type_of(item)) != page.type) return true;
    if (skipped++ < page.offset) return true;
    Metadata& metadata = items.emplace_back(name_of(store.item_key(item))).metadata;
    metadata.cardinality = store.is_bag(item) ? Cardinality::multi : Cardinality::single;
    metadata.value = store.value(item);
    return true;
  };
  overlay.missing().scan(take);
  overlay.kept().scan(take);
  return items;
}

Losses Access::losses(const Stage& stage) {
  const Overlay& overlay = stage.impl().overlay();
  Losses losses;
  losses.version_ = overlay.base();
  for (const MissingItems* items : {&overlay.missing(), &overlay.kept()})
    items->for_each([&](Slot item) { losses.items_.push_back(item); });
  if (losses.items_.empty()) return losses;
  overlay.different().for_each_node([&](Slot written) {
    const Slot node = overlay.visible().find(overlay.different().node_key(written));
    if (node != no_slot && overlay.different().degree(written) > 0) losses.written_nodes_.push_back(node);
  });
  return losses;
}

std::uint64_t SyncStage::missing_fingerprint() const { return impl().fingerprint(); }

bool SyncStage::misses_the_same(const SyncStage& other) const {
  return impl().overlay().missing() == other.impl().overlay().missing();
}

void SyncStage::await_missing() { impl().overlay().await_missing(); }
std::size_t SyncStage::awaited() const { return impl().overlay().missing().awaited(); }

}  // namespace ifmap_v1::db
