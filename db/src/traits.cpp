#include "db/src/traits.hpp"

#include "db/internal/id_perms.hpp"

namespace ifmap_v1::db {
namespace {

bool is_id_perms(const ItemKey& key) { return !key.peer && key.name == id_perms; }

Trait trait_of_uuid(const Store& store, Slot perms) {
  const std::optional<Uuid> uuid = perms == no_slot ? std::nullopt : store.uuid_of(perms);
  return uuid ? scrambled(scrambled(uuid->high) + uuid->low) : 0;
}

}  // namespace

Slot id_perms_of(const Store& store, NodeKey key) {
  const Slot node = store.counts().properties == 0 ? no_slot : store.find(key);
  return node == no_slot ? no_slot : store.find_property(node, id_perms);
}

Trait TraitReader::uuid_at(NodeKey node, Side side) const {
  for (const Store* store : overlay_->revised()) {
    const Slot perms = side == Side::source ? id_perms_of(*store, node) : no_slot;
    if (perms != no_slot) return trait_of_uuid(*store, perms);
  }
  return trait_of_uuid(overlay_->visible(), id_perms_of(overlay_->visible(), node));
}

TraitReader::Uuids TraitReader::uuids_at(const ItemKey& key, Side side) const {
  return {uuid_at(key.node, side), key.peer ? uuid_at(*key.peer, side) : 0};
}

Trait TraitReader::of_name(const ItemKey& key, Uuids uuids) {
  return scrambled(digester_.of(key, Cardinality::single, {}).sum) + uuids[0] + uuids[1];
}

void TraitReader::add_values(const Store& store, Slot item, Uuids uuids, int sign, std::vector<Trait>& out) {
  const ItemKey key = store.item_key(item);
  const auto add = [&](Cardinality cardinality, std::string_view value) {
    out.push_back(digester_.of(key, cardinality, value).sum + uuids[0] + uuids[1]);
  };
  if (!store.is_bag(item)) {
    store.read_value(item, value_);
    return add(Cardinality::single, value_);
  }
  store.for_each_in_bag(item, [&](std::string_view value, std::int64_t count) {
    if (count * sign > 0) add(Cardinality::multi, value);
  });
}

Revision TraitReader::revision_at(Slot item) {
  const Store& different = overlay_->different();
  const ItemKey key = different.item_key(item);
  const Uuids uuids = uuids_at(key, Side::source);
  traits_.clear();
  if (different.is_bag(item)) add_values(different, item, uuids, -1, traits_);
  const bool shrinks_a_bag = !traits_.empty();

  traits_.clear();
  add_values(different, item, uuids, 1, traits_);
  const bool is_addition = !overlay_->visible().has_remote_item(overlay_->visible().find(key));
  if (is_addition) traits_.push_back(of_name(key, uuids));
  const Uuids known = uuids_at(key, Side::graph);
  for (const Trait uuid : uuids) {
    if (uuid != 0 && std::ranges::count(known, uuid) == 0) traits_.push_back(uuid);
  }
  return {traits_, is_addition || (different.is_bag(item) && !shrinks_a_bag), shrinks_a_bag, false,
          different.is_bag(item)};
}

void TraitReader::add_what_it_replaces(Slot item, std::vector<Trait>& out) {
  const Store& different = overlay_->different();
  const Store& visible = overlay_->visible();
  const ItemKey key = different.item_key(item);
  const Slot old = visible.find(key);
  if (!visible.has_remote_item(old)) return;
  const Uuids uuids = uuids_at(key, Side::graph);
  if (different.is_bag(item) && visible.is_bag(old)) return add_values(different, item, uuids, -1, out);
  add_values(visible, old, uuids, 1, out);
  if (is_id_perms(key) && uuids[0] != 0 && uuids[0] != trait_of_uuid(different, item))
    out.push_back(uuids[0]);
}

Turnover TraitReader::turnover(std::size_t most) {
  Turnover all{overlay_->passed()};
  const bool has_edits = overlay_->pending().changed > 0;
  overlay_->different().for_each_item([&](Slot item) {
    if (has_edits && all.replaced.size() < most) add_what_it_replaces(item, all.replaced);
    if (all.written.size() < most)
      std::ranges::copy(revision_at(item).traits, std::back_inserter(all.written));
  });
  return all;
}

std::vector<Trait> TraitReader::of_missing(Absence absence, std::size_t most) {
  std::vector<Trait> traits;
  const Store& visible = overlay_->visible();
  overlay_->missing(absence).scan([&](Slot item) {
    const ItemKey key = visible.item_key(item);
    const Uuids uuids = uuids_at(key, Side::graph);
    add_values(visible, item, uuids, 1, traits);
    traits.push_back(of_name(key, uuids));
    if (is_id_perms(key) && uuids[0] != 0) traits.push_back(uuids[0]);
    return traits.size() < most;
  });
  return traits;
}

}  // namespace ifmap_v1::db
