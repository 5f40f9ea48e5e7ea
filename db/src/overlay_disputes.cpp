// The part of Overlay that sets parts of the difference aside, and takes them back.

#include "db/src/overlay.hpp"
#include "db/src/traits.hpp"

namespace ifmap_v1::db {

Difference Overlay::difference() const {
  Difference all = pending();
  all.deleted += kept_.size();
  for (const Withheld& each : withheld_)
    all += {each.draft.store().counts().items() - each.changed, each.changed};
  return all;
}

std::array<const Store*, objections.size() + 1> Overlay::revised() const {
  std::array<const Store*, objections.size() + 1> stores{&different()};
  std::ranges::transform(withheld_, stores.begin() + 1,
                         [](const Withheld& each) { return &each.draft.store(); });
  return stores;
}

std::optional<Absence> Overlay::absence_of(Slot item) const {
  return missing_.contains(item) ? Absence::fresh : kept_.find(item);
}

void Overlay::set_absence(Slot item, Absence absence) {
  const Slot type = visible().type_of(item);
  if (absence != Absence::fresh && !kept_.find(item)) kept_at_ = base_->epoch();
  missing_.remove(item, type);
  kept_.remove(item, type);
  if (absence == Absence::fresh) return missing_.add(item, type);
  kept_.add(item, type, absence);
}

void Overlay::reclassify(Absence from, Absence to) {
  if (missing(from).size() == 0) return;
  std::vector<Slot> items;
  items.reserve(missing(from).size());
  missing(from).for_each([&](Slot item) { items.push_back(item); });
  for (const Slot item : items) set_absence(item, to);
}

/// A slot may come to hold another item at a commit, but not while its item is kept.
std::uint64_t Overlay::fingerprint() const {
  std::uint64_t sum = withheld_digest_.sum + (kept_.size() > 0 ? kept_at_ : 0);
  for (const MissingItems& set : kept_.sets()) sum += set.fingerprint();
  return scrambled(sum);
}

void Overlay::note_revised(const Place& place) {
  if (!is_sorting_ || place.different == no_slot) return;
  if (place.different >= novelties_.size()) novelties_.resize(place.different + 1);
  Novelty& novelty = novelties_[place.different];
  if (novelty == Novelty::none) unsorted_.push_back(place.different);
  novelty = std::max(novelty, place.was_disputed ? Novelty::after_a_dispute : Novelty::plain);
}

void Overlay::note_passed(const Place& place, bool is_removed) {
  constexpr std::size_t most = 10'000;
  const bool is_uncommitted_value =
      place.different != no_slot && !place.was_disputed && !different().is_bag(place.different);
  if (!is_sorting_ || !is_uncommitted_value || passed_.size() >= most) return;
  TraitReader reader{*this};
  const std::span<const Trait> traits = reader.revision_at(place.different).traits;
  // An edit leaves only the value behind, and not the item's name or its nodes.
  std::ranges::copy(is_removed ? traits : traits.first(1), std::back_inserter(passed_));
}

void Overlay::sort_revisions(const std::function<std::optional<Objection>(Slot, bool)>& objection_to) {
  for (const Slot item : std::exchange(unsorted_, {})) {
    const Novelty novelty = std::exchange(novelties_[item], Novelty::none);
    if (novelty == Novelty::none) continue;
    if (const std::optional<Objection> objection = objection_to(item, novelty == Novelty::after_a_dispute))
      withhold(item, *objection);
  }
}

void Overlay::reconsider(const Item& item,
                         const std::function<std::optional<Objection>(Slot, Objection)>& objection_to) {
  for (const Objection before : objections) {
    Withheld& from = withheld_.at(static_cast<std::size_t>(before));
    const Slot found = from.draft.store().find(key_of(item));
    if (found == no_slot) continue;
    if (!from.draft.store().has_single_value(found, pack(item.metadata.value, buffer_))) return;
    const Slot taken = take_back(found, from);
    if (const std::optional<Objection> objection = objection_to(taken, before)) withhold(taken, *objection);
    return;
  }
}

void Overlay::withhold_pending(Objection objection) {
  std::vector<Slot> items;
  different().for_each_item([&](Slot item) {
    if (!different().is_bag(item)) items.push_back(item);
  });
  for (const Slot item : items) withhold(item, objection);
}

void Overlay::withhold(Slot item, Objection objection) {
  Withheld& into = withheld_.at(static_cast<std::size_t>(objection));
  Place place = locate(different().item_key(item));
  withheld_digest_ += digester_.of(different(), item);
  into.draft.put_from(different(), item);
  if (place.visible != no_slot) ++into.changed;
  forget_difference(place);
}

Slot Overlay::take_back(Slot item, Withheld& from) {
  const Store& store = from.draft.store();
  if (visible().has_remote_item(visible().find(store.item_key(item)))) {
    --from.changed;
    ++changed_;
  }
  withheld_digest_ -= digester_.of(store, item);
  const Slot different = different_.put_from(store, item);
  from.draft.erase(item);
  from.draft.sweep();
  return different;
}

void Overlay::stop_withholding(Objection objection) {
  Withheld& from = withheld_.at(static_cast<std::size_t>(objection));
  from.draft.store().for_each_item(
      [&](Slot item) { note_revised({.different = take_back(item, from), .was_disputed = true}); });
  from.draft.clear();
}

Overlay::Place Overlay::locate_to_write(const ItemKey& key) {
  Place place = locate(key);
  const bool is_sorted_already =
      place.different < novelties_.size() && novelties_[place.different] == Novelty::none;
  place.was_disputed =
      is_sorted_already || kept_.find(place.visible).value_or(Absence::live) != Absence::live;
  for (Withheld& each : withheld_) {
    const Slot item = each.draft.store().find(key);
    if (item == no_slot) continue;
    place.different = take_back(item, each);
    place.was_disputed = &each.draft.store() != &withheld(Objection::replay);
  }
  return place;
}

bool Overlay::may_be_of_a_namesake(const ItemKey& key) const {
  const Store& earlier = withheld(Objection::earlier_state);
  if (earlier.counts().properties + kept_[Absence::recent].size() == 0) return false;
  const auto is_a_namesake = [&](NodeKey node) {
    const Slot ours = id_perms_of(visible(), node);
    const Slot theirs = id_perms_of(earlier, node);
    if (ours == no_slot) return false;
    return theirs == no_slot ? kept_.find(ours) == Absence::recent
                             : earlier.uuid_of(theirs) != visible().uuid_of(ours);
  };
  return is_a_namesake(key.node) || (key.peer && is_a_namesake(*key.peer));
}

}  // namespace ifmap_v1::db
