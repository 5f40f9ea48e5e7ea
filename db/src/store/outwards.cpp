#include "db/src/store/outwards.hpp"

#include <algorithm>
#include <utility>

namespace ifmap_v1::db {
namespace {

class OutwardWalk {
 public:
  OutwardWalk(const Store& store, std::span<const Slot> items)
      : store_{&store}, items_{items}, is_placed_(items.size()) {
    for (Slot index = 0; index < items.size(); ++index) {
      const auto [node, peer] = store.ends(items[index]);
      incidences_.push_back({node, index});
      if (peer != no_slot && peer != node) incidences_.push_back({peer, index});
    }
    std::ranges::sort(incidences_);
    is_reached_.resize(incidences_.size());
  }

  std::vector<Slot> from(const std::function<bool(Slot)>& is_anchor) && {
    Slot previous = no_slot;
    for (const Incidence& each : incidences_) {
      if (std::exchange(previous, each.node) != each.node && is_anchor(each.node)) reach(each.node);
    }
    // NOLINTNEXTLINE(modernize-loop-convert): it grows meanwhile
    for (std::size_t next = 0; next < reached_.size(); ++next) leave(reached_[next]);
    for (Slot index = 0; index < items_.size(); ++index) place(index);
    return std::move(order_);
  }

 private:
  struct Incidence {
    Slot node;
    Slot index;  ///< In `items_`.

    auto operator<=>(const Incidence&) const = default;
  };

  std::span<Incidence> at(Slot node) {
    return std::ranges::equal_range(incidences_, node, {}, &Incidence::node);
  }

  void place(Slot index) {
    if (!is_placed_[index]) order_.push_back(items_[index]);
    is_placed_[index] = true;
  }

  void reach(Slot node) {
    const std::span<Incidence> own = at(node);
    const auto first = static_cast<std::size_t>(own.data() - incidences_.data());
    if (is_reached_[first]) return;
    is_reached_[first] = true;
    reached_.push_back(node);
    for (const Incidence& each : own) {
      if (!store_->is_link(items_[each.index])) place(each.index);
    }
  }

  void leave(Slot node) {
    for (const Incidence& each : at(node)) {
      if (is_placed_[each.index]) continue;
      place(each.index);
      for (const Slot end : store_->ends(items_[each.index])) reach(end);
    }
  }

  const Store* store_;
  std::span<const Slot> items_;
  std::vector<Incidence> incidences_;  ///< Sorted by node.
  std::vector<bool> is_placed_;
  std::vector<bool> is_reached_;  ///< By a node's first incidence.
  std::vector<Slot> reached_;
  std::vector<Slot> order_;
};

}  // namespace

std::vector<Slot> in_outward_order(const Store& store, std::span<const Slot> items,
                                   const std::function<bool(Slot node)>& is_anchor) {
  return OutwardWalk{store, items}.from(is_anchor);
}

}  // namespace ifmap_v1::db
