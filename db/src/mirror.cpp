#include "db/internal/mirror.hpp"

#include <algorithm>

#include "base/invariant.hpp"
#include "db/src/overlay.hpp"
#include "db/src/store/outwards.hpp"

namespace ifmap_v1::db {
namespace {

/// For an item that both have, but not alike.
bool is_overfull(const Store& different, Slot own, const Store& goal, Slot wanted) {
  if (different.is_bag(own) != goal.is_bag(wanted)) return true;
  if (!different.is_bag(own)) return false;
  bool has_too_much = false;
  different.for_each_in_bag(
      own, [&](std::string_view /*value*/, std::int64_t count) { has_too_much = has_too_much || count > 0; });
  return has_too_much;
}

}  // namespace

Mirror::Mirror(Pinned goal, NodeId root)
    : goal_{std::move(goal)}, root_{std::move(root)}, overlay_{std::make_unique<Overlay>(goal_.version_)} {}

Mirror::~Mirror() = default;

void Mirror::update(const Item& item) { overlay_->update(item); }
void Mirror::remove(const Item& item) { overlay_->remove(item); }

void Mirror::forget_surplus(const Item& item) {
  const Slot found = overlay_->different().find(key_of(item));
  if (!surplus_at(found)) return;
  for (const Item& value : overlay_->different().values_as_items(found)) remove(value);
}

bool Mirror::agrees() const { return overlay_->pending().empty(); }
std::size_t Mirror::size() const { return goal_.items() + surplus() - overlay_->pending().deleted; }
std::size_t Mirror::surplus() const { return overlay_->pending().added; }

bool Mirror::would_lose_every_link() const {
  return goal_.store().counts().links == 0 && overlay_->different().counts().links > 0;
}

std::size_t Mirror::memory() const { return overlay_->usage().memory; }

/// The overlay starts as the new goal, and is then told how the old one differs from that.
void Mirror::move_to(Pinned goal) {
  invariant(agrees(), "a server is given a new goal only when it has reached the last");
  const Pinned old_goal = std::exchange(goal_, std::move(goal));
  overlay_->restart(goal_.version_);
  const Store& before = old_goal.store();
  const Store& after = goal_.store();
  const auto restore = [&](Slot old_item) {
    if (!before.has_remote_item(old_item)) return;
    for (const Item& value : before.values_as_items(old_item)) update(value);
  };
  const auto take_back = [&](Slot item) {
    for (const Item& value : after.values_as_items(item)) remove(value);
    restore(before.find(after.item_key(item)));
  };

  const Pinned::Delta delta = goal_.since(old_goal, SIZE_MAX).value();
  for (const Slot item : delta.written) take_back(item);
  for (const Slot item : delta.grown) take_back(item);
  for (const Slot old_item : delta.removed) restore(old_item);
  for (const Slot old_item : delta.shrunk) {
    const Slot item = after.find(before.item_key(old_item));
    if (!std::ranges::binary_search(delta.grown, item)) take_back(item);
  }
}

Mirror::Gap Mirror::gap() const {
  const Store& goal = overlay_->visible();
  const Store& different = overlay_->different();
  Gap gap;
  overlay_->missing().for_each([&](Slot item) { gap.lacking.push_back(item); });
  different.for_each_item([&](Slot own) {
    const Slot wanted = goal.find(different.item_key(own));
    if (!goal.has_remote_item(wanted)) return gap.surplus.push_back(own);
    (is_overfull(different, own, goal, wanted) ? gap.overfull : gap.lacking).push_back(wanted);
  });

  const auto is_on_the_server = [&](Slot node) {
    bool is_linked = goal.node_key(node) == key_of(root_);
    goal.scan_links(node, std::nullopt, [&](const Edge& edge) {
      is_linked = is_linked || !overlay_->lacks(edge.item);
      return !is_linked;
    });
    return is_linked;
  };
  const auto stays = [&](Slot node) {
    const NodeKey key = different.node_key(node);
    return key == key_of(root_) || goal.find(key) != no_slot;
  };
  gap.lacking = in_outward_order(goal, gap.lacking, is_on_the_server);
  gap.surplus = in_outward_order(different, gap.surplus, stays);
  std::ranges::reverse(gap.surplus);
  return gap;
}

std::vector<Item> Mirror::goal_at(Pinned::Place item) const { return goal_.store().values_as_items(item); }

std::vector<Item> Mirror::lacking_at(Pinned::Place item) const {
  if (overlay_->lacks(item)) return goal_at(item);
  const Store& different = overlay_->different();
  const Slot own = different.find(goal_.store().item_key(item));
  if (own == no_slot) return {};
  if (!different.is_bag(own) || !goal_.store().is_bag(item)) return goal_at(item);

  std::vector<Item> values;
  Item lacking = name_of(different.item_key(own));
  lacking.metadata.cardinality = Cardinality::multi;
  different.for_each_in_bag(own, [&](std::string_view packed, std::int64_t count) {
    lacking.metadata.value.content = packed;
    unpack_in_place(lacking.metadata.value);
    if (count < 0) values.insert(values.end(), static_cast<std::size_t>(-count), lacking);
  });
  return values;
}

std::optional<Item> Mirror::surplus_at(Pinned::Place item) const {
  // The slot may hold another item by now.
  const Store& different = overlay_->different();
  if (!different.has_item(item)) return std::nullopt;
  const ItemKey key = different.item_key(item);
  if (goal_.store().has_remote_item(goal_.store().find(key))) return std::nullopt;
  return name_of(key);
}

}  // namespace ifmap_v1::db
