#pragma once

#include <string>
#include <vector>

#include "db/src/store/packed.hpp"
#include "db/src/store/store.hpp"

namespace ifmap_v1::db {

/// A Store that is being written. It shares with the store that it began as all that it has not touched.
///
/// If a write throws, the draft can only be cleared or destroyed. The store that it began as is unharmed.
class Draft {
 public:
  /// An empty one for a stage, without the indexes by name and by UUID.
  Draft() : heap_{0} {}
  /// The next version of a graph.
  Draft(const Store& base, Epoch epoch) : store_{base}, heap_{epoch} {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { clear(); }

  [[nodiscard]] const Store& store() const { return store_; }
  /// Of what it has written.
  [[nodiscard]] std::size_t memory() const { return heap_.memory(); }

  // Each adds the item or replaces its values, and returns its slot.
  Slot put(const ItemKey& key, std::string_view packed, Origin origin = Origin::remote);
  Slot put_empty_bag(const ItemKey& key);
  /// The same for an item of a stage's difference, except that a bag's counts add to those that are here.
  Slot put_from(const Store& difference, Slot item);

  /// A negative count takes values out.
  void add_to_bag(Slot item, std::string_view packed, std::int64_t count);

  /// Its slot, and the nodes that it leaves empty, stay until sweep(). So no slot changes its meaning midway.
  void erase(Slot item);
  void sweep();

  /// Takes the tables of a stage's difference in place of its own, which hold no item, and indexes them. They
  /// remain the stage's to free until that calls disown().
  void adopt(const Store& difference);

  /// Writes do not keep it up to date.
  void set_digest(std::optional<Digest> digest) { store_.digest_ = digest; }

  /// Those that a node has got or lost since the last call, other than by adopt().
  std::vector<Uuid> take_moved_uuids() { return std::exchange(moved_uuids_, {}); }
  /// The blocks of the base that it no longer uses.
  std::vector<Block*> take_retired() { return heap_.take_retired(); }

  /// Frees what it has written, and leaves it empty.
  void clear() noexcept;
  /// Leaves it empty and frees nothing, because a version has taken its store over.
  void disown() noexcept;

 private:
  [[nodiscard]] bool is_indexed() const { return heap_.epoch() > 0; }

  Slot find_or_add(NodeKey key);
  Slot find_or_add(const ItemKey& key);
  void attach(Slot end, Slot other_end, Slot item);
  void detach(Slot end, Slot other_end, Slot item);
  void erase_node(Slot node);
  ItemRecord& without_values(Slot item);

  [[nodiscard]] std::optional<Uuid> indexed_uuid(Slot item) const;
  void move_uuid(Slot item, std::optional<Uuid> from, std::optional<Uuid> to);
  void index(UuidEntry entry);

  Store store_;
  Heap heap_;
  // These two are kept for their memory.
  Parts parts_;
  std::string buffer_;
  std::vector<Slot> erased_items_;
  std::vector<Slot> emptied_nodes_;
  std::vector<Uuid> moved_uuids_;
};

}  // namespace ifmap_v1::db
