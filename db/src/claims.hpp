#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "db/src/store/store.hpp"
#include "ifmap/db/local.hpp"

namespace ifmap_v1::db {

/// A local item without its value, and with its ends in order.
struct Wish {
  Wish(End one, std::optional<End> other, std::string_view its_name, std::string_view its_namespace);

  /// The item that it means in this store, with no value. Nothing while no node has a UUID that it names.
  [[nodiscard]] std::optional<Item> target_in(const Store& store) const;

  End node;
  std::optional<End> peer;
  std::string name;
  std::string xml_namespace;

  auto operator<=>(const Wish&) const = default;
};

/// What the application has asked for through Local. It says nothing of any one version, so a commit that
/// fails has nothing to take back here.
class Claims {
 public:
  [[nodiscard]] bool empty() const { return values_.empty(); }

  /// The place of its value, which is empty if it is not claimed. Call prune() when done with it.
  std::optional<Value>& at(const Wish& wish);
  void prune(const Wish& wish) noexcept;

  /// Null if no wish means this item in this store.
  [[nodiscard]] const Value* value_of(const ItemKey& key, const Store& store) const;
  /// The wishes that name one of these.
  [[nodiscard]] std::vector<const Wish*> naming(std::span<const Uuid> uuids) const;
  [[nodiscard]] std::vector<Uuid> uuids() const;

 private:
  std::map<Wish, std::optional<Value>> values_;
  std::map<Uuid, std::set<const Wish*>> by_uuid_;
};

}  // namespace ifmap_v1::db
