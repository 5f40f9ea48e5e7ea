#pragma once

#include <array>
#include <string>
#include <vector>

#include "db/src/overlay.hpp"

namespace ifmap_v1::db {

/// `no_slot` if the store has none for that node.
Slot id_perms_of(const Store& store, NodeKey key);

/// Computes the traits of an overlay's items, in memory that it uses again.
class TraitReader {
 public:
  explicit TraitReader(const Overlay& overlay) : overlay_{&overlay} {}

  /// For an item of Overlay::different(). Its traits last until the next call.
  Revision revision_at(Slot item);
  Turnover turnover(std::size_t most);
  std::vector<Trait> of_missing(Absence absence, std::size_t most);
  Trait of_visible_name(const ItemKey& key) { return of_name(key, uuids_at(key, Side::graph)); }

 private:
  enum class Side : std::uint8_t { graph, source };
  /// The traits of the UUIDs of an item's ends. 0 stands for none.
  using Uuids = std::array<Trait, 2>;

  [[nodiscard]] Trait uuid_at(NodeKey node, Side side) const;
  [[nodiscard]] Uuids uuids_at(const ItemKey& key, Side side) const;
  Trait of_name(const ItemKey& key, Uuids uuids);
  /// Of a bag, only the values whose count has this sign.
  void add_values(const Store& store, Slot item, Uuids uuids, int sign, std::vector<Trait>& out);
  void add_what_it_replaces(Slot item, std::vector<Trait>& out);

  const Overlay* overlay_;
  Digester digester_;
  std::string value_;
  std::vector<Trait> traits_;
};

}  // namespace ifmap_v1::db
