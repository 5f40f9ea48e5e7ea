#include "db/src/feeds/touches.hpp"

#include <algorithm>

namespace ifmap_v1::db {

Touches touches_of(std::vector<Slot> items, const Store& before, const Store& after) {
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
  Touches touches;
  for (const Slot item : items) {
    const bool was_in = before.has_item(item);
    const bool is_in = after.has_item(item);
    if (!was_in && !is_in) continue;
    const Ends ends = (is_in ? after : before).ends(item);
    const bool is_link = ends[1] != no_slot;
    touches.push_back(touch(is_link ? Touch::Kind::link : Touch::Kind::property, item, was_in, is_in));
    for (const Slot node : ends) {
      const Touch end = touch(Touch::Kind::node, node, before.has_node(node), after.has_node(node));
      if (!is_link || end.was_in != end.is_in) touches.push_back(end);
    }
  }
  merge(touches);
  return touches;
}

Touches all_as_added(const Store& store) {
  Touches touches;
  touches.reserve(store.counts().nodes + store.counts().links);
  store.for_each_node([&](Slot node) { touches.push_back(touch(Touch::Kind::node, node, false, true)); });
  store.for_each_item([&](Slot item) {
    if (store.is_link(item)) touches.push_back(touch(Touch::Kind::link, item, false, true));
  });
  return touches;
}

void merge(Touches& touches) noexcept {
  if (!std::ranges::is_sorted(touches, {}, &Touch::place)) {
    for (std::uint32_t arrival = 0; Touch & touch : touches) touch.arrival = arrival++;
    std::ranges::sort(touches, {},
                      [](const Touch& touch) { return std::pair{touch.place(), touch.arrival}; });
  }
  auto kept = touches.begin();
  for (auto next = touches.begin(); next != touches.end();) {
    Touch all = *next;
    for (++next; next != touches.end() && next->place() == all.place(); ++next) {
      all.is_in = next->is_in;
      all.went = all.went || next->went;
    }
    if (all.was_in || all.is_in) *kept++ = all;
  }
  touches.erase(kept, touches.end());
}

}  // namespace ifmap_v1::db
