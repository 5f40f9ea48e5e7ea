#include "db/src/overlay.hpp"

#include <algorithm>

namespace ifmap_v1::db {

Overlay::Overlay(VersionPtr base) : base_{std::move(base)} {
  missing_.reserve(visible().remote_items());
  visible().for_each_item([this](Slot item) {
    if (visible().is_remote(item)) missing_.add(item, visible().type_of(item));
  });
}

bool Overlay::revises(const ItemKey& key) const {
  return std::ranges::any_of(revised(), [&](const Store* store) { return store->find(key) != no_slot; });
}

bool Overlay::has_links(NodeKey key) {
  const auto first_link = [&](const Store& store, auto counts) {
    const Slot node = store.counts().links == 0 ? no_slot : store.find(key);
    Slot found = no_slot;
    if (node == no_slot) return found;
    store.scan_links(node, std::nullopt, [&](const Edge& edge) {
      if (counts(edge.item)) found = edge.item;
      return found == no_slot;
    });
    return found;
  };
  const auto has_any = [&](const Store* store) {
    return first_link(*store, [](Slot) { return true; }) != no_slot;
  };
  if (std::ranges::any_of(revised(), has_any)) return true;

  // Thousands of the node's links may be kept, and each commit would otherwise pass over them all.
  if (source_has(link_hint_) && visible().is_link(link_hint_)) {
    const ItemKey hinted = visible().item_key(link_hint_);
    if (hinted.node == key || hinted.peer == key) return true;
  }
  link_hint_ = first_link(visible(), [this](Slot link) { return source_has(link); });
  return link_hint_ != no_slot;
}

Digest Overlay::digest() {
  if (digest_) return *digest_;
  Digest sum = digest_of(visible());
  const auto subtract = [&](Slot item) { sum -= digester_.of(visible(), item); };
  missing_.for_each(subtract);
  for (const MissingItems& set : kept_.sets()) set.for_each(subtract);
  for (const Store* store : revised()) {
    sum += digest_of(*store);
    if (difference().changed == 0) continue;
    store->for_each_item([&](Slot item) {
      const Slot replaced = visible().find(store->item_key(item));
      if (visible().has_remote_item(replaced) && !(visible().is_bag(replaced) && store->is_bag(item)))
        subtract(replaced);
    });
  }
  return digest_.emplace(sum);
}

Digest Overlay::digest_at(const Place& place) {
  const bool is_different = place.different != no_slot;
  Digest sum = is_different ? digester_.of(different(), place.different) : Digest{};
  const bool has_the_visible = is_different ? has_bag(place) && is_visible_bag(place)
                                            : place.visible != no_slot && !lacks(place.visible);
  if (has_the_visible) sum += digester_.of(visible(), place.visible);
  return sum;
}

void Overlay::update(const Item& item) {
  const std::string_view value = pack(item.metadata.value, buffer_);
  const bool is_single = item.metadata.cardinality == Cardinality::single;
  // The first sync has nothing to compare with, and need not look each item up twice.
  if (is_single && visible().remote_items() == 0 && !digest_) {
    different_.put(key_of(item), value);
    return;
  }
  Place place = locate_to_write(key_of(item));
  note_passed(place, false);
  if (digest_) {
    if (is_single || !has_bag(place)) *digest_ -= digest_at(place);
    *digest_ += digester_.of(item);
  }
  if (is_single) {
    set_single(place, value);
  } else {
    if (!has_bag(place)) start_empty_bag(place);
    change_bag(place, value, 1);
    fullest_bag_ = std::max(fullest_bag_, static_cast<std::size_t>(bag_size(place)));
  }
  note_revised(place);
}

void Overlay::remove(const Item& item) {
  Place place = locate_to_write(key_of(item));
  if (has_bag(place)) {
    const std::string_view value = pack(item.metadata.value, buffer_);
    const bool has_the_value = count_in_bag(place, value) > 0;
    if (!has_the_value && place.was_disputed) note_revised(place);
    if (!has_the_value) return;
    if (bag_size(place) > 1) {
      if (digest_) *digest_ -= digester_.of(place.key, Cardinality::multi, value);
      change_bag(place, value, -1);
      return note_revised(place);
    }
  }
  if (digest_) *digest_ -= digest_at(place);
  note_passed(place, true);
  forget_difference(place);
  if (place.visible == no_slot || lacks(place.visible)) return;
  // A source that was behind in this item may be replaying a delete that has been undone since.
  const bool may_be_a_replay = place.was_disputed || may_be_of_a_namesake(place.key);
  set_absence(place.visible, may_be_a_replay ? Absence::recent : Absence::fresh);
}

void Overlay::rebase(VersionPtr base, const CommitRecord& commit) {
  // While the old graph is visible, since what is withheld is a difference from that.
  for (const Objection objection : objections) {
    if (visible().remote_items() == 0) stop_withholding(objection);  // A first graph comes with no record.
  }
  for (const Slot item : commit.items) {
    if (difference() == pending()) break;
    locate_to_write((base->store().has_remote_item(item) ? base->store() : visible()).item_key(item));
  }
  const VersionPtr old_base = std::exchange(base_, std::move(base));
  const Store& before = old_base->store();
  if (before.remote_items() == 0) {
    visible().for_each_item([&](Slot item) {
      if (visible().is_remote(item)) rebase_item(item, before, commit);
    });
    shrink_difference();
  } else {
    for (const Slot item : commit.items) rebase_item(item, before, commit);
  }
  // Its tables keep the size that they once needed.
  if (different().counts().items() == 0) clear_difference();
}

/// It has held a whole graph, and may now differ in a few items for months.
void Overlay::shrink_difference() {
  Draft kept;
  different().for_each_item([&](Slot item) { kept.put_from(different(), item); });
  clear_difference();
  kept.store().for_each_item([&](Slot item) {
    note_revised({.different = different_.put_from(kept.store(), item), .was_disputed = true});
  });
}

void Overlay::clear_difference() noexcept {
  different_.clear();
  novelties_ = std::vector<Novelty>{};
  unsorted_.clear();
  passed_.clear();
}

void Overlay::rebase_item(Slot item, const Store& before, const CommitRecord& commit) {
  const bool was_visible = before.has_remote_item(item);
  const bool is_visible = visible().has_remote_item(item);
  const Store& holder = is_visible ? visible() : before;
  const ItemKey key = holder.item_key(item);
  Place place{key, is_visible ? item : no_slot, different().find(key), true};

  const bool is_different = place.different != no_slot;
  const bool source_lacks_it = !is_different && (!was_visible || lacks(item));
  if (source_lacks_it && is_visible) return set_absence(item, is_sorting_ ? Absence::recent : Absence::fresh);
  if (source_lacks_it) {
    missing_.remove(item, holder.type_of(item));
    return kept_.remove(item, holder.type_of(item));
  }

  if (is_different && was_visible) --changed_;
  if (is_different && is_visible) ++changed_;
  // What the source has is in the difference, or else it is what was visible.
  const Store& store = is_different ? different() : before;
  const Slot slot = is_different ? place.different : item;
  if (store.is_bag(slot)) {
    rebase_bag(place, item, before, commit);
  } else {
    store.read_value(slot, buffer_);
    set_single(place, buffer_);
  }
  note_revised(place);
}

/// Whatever the visible bag has gained, the difference loses.
void Overlay::rebase_bag(Place& place, Slot item, const Store& before, const CommitRecord& commit) {
  note_different(place);
  if (place.different == no_slot) place.different = different_.put_empty_bag(place.key);
  const auto add = [&](std::string_view value, std::int64_t count) {
    different_.add_to_bag(place.different, value, count);
  };
  const auto subtract = [&](std::string_view value, std::int64_t count) { add(value, -count); };

  const bool was_bag = before.has_remote_item(item) && before.is_bag(item);
  if (was_bag && is_visible_bag(place)) {
    for (const auto& [value, count] : commit.bag_changes.at(item)) subtract(value, count);
  } else if (was_bag) {
    before.for_each_in_bag(item, add);
  } else if (is_visible_bag(place)) {
    visible().for_each_in_bag(item, subtract);
  }
  if (different().bag(place.different).entries.empty()) forget_difference(place);
}

void Overlay::restart(VersionPtr base) noexcept {
  clear_difference();
  missing_.clear();
  changed_ = fullest_bag_ = 0;
  base_ = std::move(base);
}

Overlay::Place Overlay::locate(const ItemKey& key) const {
  const Slot found = visible().find(key);
  return {key, found != no_slot && visible().is_remote(found) ? found : no_slot, different().find(key)};
}

bool Overlay::has_bag(const Place& place) const {
  if (place.different != no_slot) return different().is_bag(place.different);
  return is_visible_bag(place) && !lacks(place.visible);
}

std::int64_t Overlay::bag_size(const Place& place) const {
  return (is_visible_bag(place) ? visible().bag(place.visible).size : 0) +
         (place.different != no_slot ? different().bag(place.different).size : 0);
}

std::int64_t Overlay::count_in_bag(const Place& place, std::string_view value) const {
  return (is_visible_bag(place) ? visible().count_in_bag(place.visible, value) : 0) +
         (place.different != no_slot ? different().count_in_bag(place.different, value) : 0);
}

void Overlay::set_single(Place& place, std::string_view value) {
  note_present(place);
  if (place.visible != no_slot && visible().has_single_value(place.visible, value))
    return forget_difference(place);
  note_different(place);
  place.different = different_.put(place.key, value);
}

/// As a difference, an empty bag takes out all that the visible one has.
void Overlay::start_empty_bag(Place& place) {
  note_present(place);
  note_different(place);
  place.different = different_.put_empty_bag(place.key);
  if (!is_visible_bag(place)) return;
  visible().for_each_in_bag(place.visible, [&](std::string_view value, std::int64_t count) {
    different_.add_to_bag(place.different, value, -count);
  });
}

void Overlay::change_bag(Place& place, std::string_view value, std::int64_t count) {
  note_different(place);
  if (place.different == no_slot) place.different = different_.put_empty_bag(place.key);
  different_.add_to_bag(place.different, value, count);
  if (different().bag(place.different).entries.empty()) forget_difference(place);
}

void Overlay::note_present(const Place& place) {
  if (place.visible == no_slot) return;
  const Slot type = visible().type_of(place.visible);
  missing_.remove(place.visible, type);
  kept_.remove(place.visible, type);
}

void Overlay::note_different(const Place& place) {
  if (place.visible != no_slot && place.different == no_slot) ++changed_;
}

void Overlay::forget_difference(Place& place) {
  if (place.different == no_slot) return;
  if (place.different < novelties_.size()) novelties_[place.different] = Novelty::none;
  different_.erase(std::exchange(place.different, no_slot));
  different_.sweep();
  if (place.visible != no_slot) --changed_;
}

}  // namespace ifmap_v1::db
