#include "db/internal/sync_stage.hpp"

#include "base/invariant.hpp"
#include "db/internal/reachability.hpp"
#include "db/src/stage_impl.hpp"
#include "db/src/traits.hpp"

namespace ifmap_v1::db {
namespace {

const Store& all_of_first_stage(const Overlay& overlay) {
  invariant(overlay.visible().remote_items() == 0, "the graph is empty, so all of a stage differs from it");
  return overlay.different();
}

/// With its first value.
Item item_at(const Store& store, Slot slot) {
  Item item = name_of(store.item_key(slot));
  item.metadata.cardinality = store.is_bag(slot) ? Cardinality::multi : Cardinality::single;
  item.metadata.value = store.value(slot);
  return item;
}

template <class Visit>
void for_each_missing_set(const Overlay& overlay, Visit visit) {
  visit(overlay.missing());
  for (const MissingItems& set : overlay.kept().sets()) visit(set);
}

}  // namespace

void SyncStage::expect(std::span<const Item* const> items) const {
  const Overlay& overlay = impl().overlay();
  overlay.visible().prefetch(items, Store::Purpose::comparing);
  overlay.different().prefetch(items, Store::Purpose::adding);
}

void SyncStage::rebase() {
  if (impl_) {
    impl_->rebase();
  } else {
    revision_ = graph_->revision;
  }
}

Difference SyncStage::pending() const { return impl().overlay().pending(); }
Difference SyncStage::difference() const { return impl().overlay().difference(); }
Turnover SyncStage::turnover(std::size_t most) const { return TraitReader{impl().overlay()}.turnover(most); }
std::vector<Trait> SyncStage::traits_of_missing(Absence absence, std::size_t most) const {
  return TraitReader{impl().overlay()}.of_missing(absence, most);
}
Trait SyncStage::trait_of(const Item& item) const {
  return TraitReader{impl().overlay()}.of_visible_name(key_of(item));
}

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

bool SyncStage::differs_in(const Item& item) const {
  return absence_of(item) || impl().overlay().revises(key_of(item));
}

std::vector<Trait> SyncStage::differing_items() const {
  const Overlay& overlay = impl().overlay();
  Digester digester;
  std::vector<Trait> traits;
  for_each_missing_set(overlay, [&](const MissingItems& set) {
    set.for_each([&](Slot item) {
      traits.push_back(~digester.of(overlay.visible().item_key(item), Cardinality::single, {}).sum);
    });
  });
  for (const Store* store : overlay.revised())
    store->for_each_item([&](Slot item) { traits.push_back(digester.of(*store, item).sum); });
  return traits;
}

std::size_t SyncStage::missing(Absence absence) const { return impl().overlay().missing(absence).size(); }

std::map<std::string, std::size_t> SyncStage::missing_by_type() const {
  const Overlay& overlay = impl().overlay();
  std::map<std::string, std::size_t> counts;
  for_each_missing_set(overlay, [&](const MissingItems& set) {
    for (const auto& [type, count] : set.by_type()) {
      if (count > 0) counts[std::string{overlay.visible().symbol_name(type)}] += count;
    }
  });
  return counts;
}

std::vector<Item> SyncStage::missing_items(const DeletesPage& page) const {
  const Store& store = impl().overlay().visible();
  std::vector<Item> items;
  std::size_t skipped = 0;
  const auto take = [&](Slot item) {
    if (items.size() == page.limit) return false;
    const bool has_the_type = page.type.empty() || store.symbol_name(store.type_of(item)) == page.type;
    if (has_the_type && skipped++ >= page.offset) items.push_back(item_at(store, item));
    return true;
  };
  for_each_missing_set(impl().overlay(), [&](const MissingItems& set) { set.scan(take); });
  return items;
}

std::vector<Item> SyncStage::missing_items(Absence absence, std::size_t most) const {
  const Overlay& overlay = impl().overlay();
  std::vector<Item> items;
  overlay.missing(absence).scan([&](Slot item) {
    items.push_back(item_at(overlay.visible(), item));
    return items.size() < most;
  });
  return items;
}

std::vector<Item> SyncStage::kept_items_from(std::size_t& place, std::size_t most) const {
  const Overlay& overlay = impl().overlay();
  std::vector<Item> items;
  for (; place < overlay.visible().item_slots() && items.size() < most; ++place) {
    const auto item = static_cast<Slot>(place);
    if (overlay.kept().find(item).value_or(Absence::gone) < Absence::gone)
      items.push_back(item_at(overlay.visible(), item));
  }
  return items;
}

void SyncStage::forget_passed() { impl().overlay().forget_passed(); }
void SyncStage::start_sorting() { impl().overlay().start_sorting(); }

void SyncStage::sort_revisions(const std::function<std::optional<Objection>(const Revision&)>& objection_to) {
  impl().write([&](Overlay& overlay) {
    TraitReader reader{overlay};
    overlay.sort_revisions([&](Slot item, bool was_disputed) {
      Revision revision = reader.revision_at(item);
      revision.was_disputed = was_disputed;
      return objection_to(revision);
    });
  });
}

std::size_t SyncStage::withheld(Objection objection) const {
  return impl().overlay().withheld(objection).counts().items();
}

std::vector<Item> SyncStage::withheld_items(Objection objection, std::size_t most) const {
  const Store& store = impl().overlay().withheld(objection);
  std::vector<Item> items;
  for (Slot item = 0; item < store.item_slots() && items.size() < most; ++item) {
    if (store.has_item(item))
      items.push_back(store.is_bag(item) ? name_of(store.item_key(item)) : item_at(store, item));
  }
  return items;
}

std::vector<Item> SyncStage::withheld_values_from(Objection objection, std::size_t& place,
                                                  std::size_t most) const {
  const Store& store = impl().overlay().withheld(objection);
  std::vector<Item> items;
  for (; place < store.item_slots() && items.size() < most; ++place) {
    const auto item = static_cast<Slot>(place);
    if (store.has_item(item) && !store.is_bag(item)) items.push_back(item_at(store, item));
  }
  return items;
}

void SyncStage::reconsider(
    const Item& item,
    const std::function<std::optional<Objection>(const Revision&, Objection)>& objection_to) {
  impl().write([&](Overlay& overlay) {
    TraitReader reader{overlay};
    overlay.reconsider(
        item, [&](Slot slot, Objection before) { return objection_to(reader.revision_at(slot), before); });
  });
}

void SyncStage::withhold_pending(Objection objection) {
  impl().write([&](Overlay& overlay) { overlay.withhold_pending(objection); });
}

void SyncStage::stop_withholding(Objection objection) {
  impl().write([&](Overlay& overlay) { overlay.stop_withholding(objection); });
}

void SyncStage::reclassify(Absence from, Absence to) {
  impl().write([&](Overlay& overlay) { overlay.reclassify(from, to); });
}

std::optional<Absence> SyncStage::absence_of(const Item& item) const {
  const Overlay& overlay = impl().overlay();
  return overlay.absence_of(overlay.visible().find(key_of(item)));
}

void SyncStage::reclassify(const Item& item, Absence to) {
  impl().write([&](Overlay& overlay) {
    if (const Slot slot = overlay.visible().find(key_of(item)); overlay.lacks(slot))
      overlay.set_absence(slot, to);
  });
}

std::uint64_t SyncStage::fingerprint() const { return impl().overlay().fingerprint(); }

Losses Access::losses(const Stage& stage) {
  const Overlay& overlay = stage.impl().overlay();
  Losses losses;
  losses.version_ = overlay.base();
  for_each_missing_set(overlay, [&](const MissingItems& set) {
    set.for_each([&](Slot item) { losses.items_.push_back(item); });
  });
  if (losses.items_.empty()) return losses;
  for (const Store* store : overlay.revised()) {
    store->for_each_node([&](Slot written) {
      const Slot node = overlay.visible().find(store->node_key(written));
      if (node != no_slot && store->degree(written) > 0) losses.written_nodes_.push_back(node);
    });
  }
  return losses;
}

}  // namespace ifmap_v1::db
