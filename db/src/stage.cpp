#include "ifmap/db/stage.hpp"

#include <mutex>
#include <stdexcept>

#include "db/src/edit.hpp"
#include "db/src/missing_items.hpp"

namespace ifmap_v1::db {

/// An item is in one of three places: in `different_` if it is new or has other values, in `missing_` if it
/// is visible and the stage lacks it, or in neither if it is just as it is visible. To a stage, an item that
/// is only local is not there.
class Stage::Impl {
 public:
  Impl(GraphState& graph, std::uint64_t revision) : graph_{&graph}, revision_{revision} {
    const auto lock = exclude_local_writers();
    graph.store.for_each_item([this](Slot item) {
      if (visible().is_remote(item)) missing_.add(item, visible().type_of(item));
    });
  }

  void expect(std::span<const Item* const> items) const {
    const auto lock = exclude_local_writers();
    visible().prefetch(items, Store::Purpose::comparing);
    different_.prefetch(items, Store::Purpose::adding);
  }

  void update(const Item& item) {
    const auto lock = exclude_local_writers();
    const std::string_view value = pack(item.metadata.value, buffer_);
    // The first sync has nothing to compare with, and need not look each item up twice.
    if (item.metadata.cardinality == Cardinality::single && visible().remote_items() == 0)
      return void(different_.put(key_of(item), {Cardinality::single, value}));
    const Place place = locate(item);
    if (item.metadata.cardinality == Cardinality::single) {
      set(place, {Cardinality::single, value});
      return;
    }
    const std::optional<Packed> held = current(place);
    const bool is_bag = held && held->cardinality == Cardinality::multi;
    const std::string bag = bag_with(is_bag ? held->bytes : std::string_view{}, value);
    fullest_bag_ = std::max(fullest_bag_, values_in(bag));
    set(place, {Cardinality::multi, bag});
  }

  void remove(const Item& item) {
    const auto lock = exclude_local_writers();
    const Place place = locate(item);
    const std::optional<Packed> held = current(place);
    if (!held) return;
    if (held->cardinality == Cardinality::multi) {
      const std::string rest = bag_without(held->bytes, pack(item.metadata.value, buffer_));
      if (!rest.empty()) {
        set(place, {Cardinality::multi, rest});
        return;
      }
    }
    forget_difference(place);
    if (place.visible != no_slot) missing_.add(place.visible, visible().type_of(place.visible));
  }

  [[nodiscard]] Difference pending() const {
    return {different_.counts().items() - changed_, changed_, missing_.size()};
  }

  [[nodiscard]] std::size_t size() const {
    const auto lock = exclude_local_writers();
    return visible().remote_items() + pending().added - missing_.size();
  }

  [[nodiscard]] bool has_links(NodeKey key) const {
    const auto lock = exclude_local_writers();
    const auto any = [&](const Store& store, auto counts) {
      const Slot node = store.find(key);
      return node != no_slot && store.any_link(node, std::nullopt, counts);
    };
    return any(different_, [](Slot) { return true; }) || any(visible(), [this](Slot link) {
             return visible().is_remote(link) && !missing_.contains(link);
           });
  }

  [[nodiscard]] bool would_change(const Item& item) const {
    const auto lock = exclude_local_writers();
    const Place place = locate(item);
    return place.different != no_slot || missing_.contains(place.visible);
  }

  [[nodiscard]] bool is_missing(const Item& item) const {
    const auto lock = exclude_local_writers();
    return missing_.contains(visible().find(key_of(item)));
  }

  [[nodiscard]] std::map<std::string, std::size_t> missing_by_type() const {
    const auto lock = exclude_local_writers();
    std::map<std::string, std::size_t> counts;
    for (Slot type = 0; type < missing_.by_type().size(); ++type) {
      if (const std::size_t count = missing_.by_type()[type]) counts[visible().type_name(type)] += count;
    }
    return counts;
  }

  [[nodiscard]] std::vector<Item> missing_items(const DeletesPage& page) const {
    const auto lock = exclude_local_writers();
    const Store& store = visible();
    std::vector<Item> items;
    std::size_t skipped = 0;
    missing_.for_each([&](Slot item) {
      if (items.size() == page.limit) return;
      if (!page.type.empty() && store.type_name(store.type_of(item)) != page.type) return;
      if (skipped++ < page.offset) return;
      const ItemKey key = store.item_key(item);
      items.push_back({id_of(key.node), std::nullopt, store.metadata(item).front()});
      if (key.peer) items.back().peer = id_of(*key.peer);
    });
    return items;
  }

  [[nodiscard]] Usage usage() const { return {different_.memory(), fullest_bag_}; }

  MissingItems& missing() { return missing_; }

  std::optional<Difference> commit(std::chrono::milliseconds patience) {
    const Store& store = visible();
    const Difference difference = pending();
    if (!difference.empty()) {
      const std::unique_lock lock{graph_->lock, patience};
      if (!lock) return std::nullopt;
      Edit edit{*graph_};
      // Against an empty graph the difference is the graph.
      store.counts().items() == 0 ? edit.move_in(different_) : write(edit);
      edit.finish();
      revision_ = ++graph_->revision;
    }
    different_ = Store{};
    changed_ = fullest_bag_ = 0;
    missing_.clear();
    return difference;
  }

 private:
  struct Place {
    ItemKey key;
    Slot visible = no_slot;
    Slot different = no_slot;
  };

  [[nodiscard]] std::unique_lock<std::mutex> exclude_local_writers() const {
    return std::unique_lock{graph_->staging};
  }

  [[nodiscard]] const Store& visible() const {
    if (revision_ != graph_->revision)
      throw std::logic_error{"another stage has been committed since this one"};
    return graph_->store;
  }

  [[nodiscard]] Place locate(const Item& item) const {
    const ItemKey key = key_of(item);
    const Slot found = visible().find(key);
    return {key, found != no_slot && visible().is_remote(found) ? found : no_slot, different_.find(key)};
  }

  [[nodiscard]] std::optional<Packed> current(const Place& place) const {
    if (place.different != no_slot) return different_.values(place.different);
    if (place.visible == no_slot || missing_.contains(place.visible)) return std::nullopt;
    return visible().values(place.visible);
  }

  void set(const Place& place, Packed values) {
    if (place.visible != no_slot) {
      missing_.remove(place.visible, visible().type_of(place.visible));
      if (visible().values(place.visible) == values) {
        forget_difference(place);
        return;
      }
      if (place.different == no_slot) ++changed_;
    }
    different_.put(place.key, values);
  }

  void forget_difference(const Place& place) {
    if (place.different == no_slot) return;
    different_.erase(place.different);
    if (place.visible != no_slot) --changed_;
  }

  void write(Edit& edit) {
    const bool is_large = different_.memory() > (std::size_t{4} << 20U);
    different_.for_each_item([&](Slot item) {
      edit.put_remote(different_.item_key(item), different_.values(item));
      if (is_large) different_.erase(item);  // At once, so that it never holds its items twice.
    });
    missing_.for_each([&](Slot item) { edit.erase_remote(item); });
  }

  GraphState* graph_;
  std::uint64_t revision_;
  Store different_;
  std::size_t changed_ = 0;  ///< How many of `different_` are visible too.
  std::size_t fullest_bag_ = 0;
  MissingItems missing_;
  std::string buffer_;
};

Stage::Stage(Graph& graph) : graph_{graph.state_.get()}, revision_{graph_->revision} {}
Stage::Stage(Stage&&) noexcept = default;
Stage& Stage::operator=(Stage&&) noexcept = default;
Stage::~Stage() = default;

/// Marking a million items as missing takes tens of milliseconds, which must not delay a failover's first
/// request.
Stage::Impl& Stage::impl() const {
  if (!impl_) impl_ = std::make_unique<Impl>(*graph_, revision_);
  return *impl_;
}

void Stage::expect(std::span<const Item* const> items) const { impl().expect(items); }
void Stage::update(const Item& item) { impl().update(item); }
void Stage::remove(const Item& item) { impl().remove(item); }
Difference Stage::pending() const { return impl().pending(); }
std::size_t Stage::size() const { return impl().size(); }
Stage::Usage Stage::usage() const { return impl().usage(); }
bool Stage::has_links(const NodeId& node) const { return impl().has_links(key_of(node)); }
bool Stage::would_change(const Item& item) const { return impl().would_change(item); }
bool Stage::is_missing(const Item& item) const { return impl().is_missing(item); }
std::map<std::string, std::size_t> Stage::missing_by_type() const { return impl().missing_by_type(); }
std::vector<Item> Stage::missing_items(const DeletesPage& page) const { return impl().missing_items(page); }
std::uint64_t Stage::missing_fingerprint() const {
  return impl().missing().fingerprint() + (graph_->revision * golden_ratio);
}
bool Stage::misses_the_same(const Stage& other) const { return impl().missing() == other.impl().missing(); }
void Stage::await_missing() { impl().missing().await_all(); }
std::size_t Stage::awaited() const { return impl().missing().awaited(); }
std::optional<Difference> Stage::commit(std::chrono::milliseconds patience) {
  return impl().commit(patience);
}

}  // namespace ifmap_v1::db
