#pragma once

#include <map>
#include <set>
#include <vector>

#include "db/src/store.hpp"
#include "ifmap/db/local.hpp"

namespace ifmap_v1::db {

/// What the application has asked for through Local, and which item of the graph each wish means at present.
/// Items here are only names: their values are empty and their ends are sorted.
class Claims {
 public:
  // Each returns the items whose local value may have changed.
  std::vector<Item> add(const LocalItem& item, const Store& store);
  std::vector<Item> remove(const LocalItem& item);
  std::vector<Item> resolve(const std::set<Uuid>& changed, const Store& store);

  /// Null if the item has no local origin.
  [[nodiscard]] const Value* value_of(const ItemKey& key) const;

  [[nodiscard]] bool uses_uuids() const { return !by_uuid_.empty(); }
  [[nodiscard]] std::set<Uuid> uuids() const;

 private:
  struct Wish {
    explicit Wish(const LocalItem& item);
    [[nodiscard]] std::set<Uuid> uuids() const;

    End node;
    std::optional<End> peer;
    Metadata name;

    auto operator<=>(const Wish&) const = default;
  };

  struct Claim {
    Value value;
    std::optional<Item> target;
  };

  void retarget(Claim& claim, std::optional<Item> target, std::vector<Item>& affected);
  static std::optional<Item> target_of(const Wish& wish, const Store& store);

  std::map<Wish, Claim> claims_;
  std::map<Uuid, std::set<Wish>> by_uuid_;
  std::multimap<Item, const Claim*> by_target_;  ///< A name and a UUID may lead to the same item.
};

}  // namespace ifmap_v1::db
