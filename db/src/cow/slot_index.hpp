#pragma once

#include "db/src/cow/slab.hpp"

namespace ifmap_v1::db {

using Hash = std::uint32_t;

/// A flat hash index from a key to the slot of its record. The keys stay in the records: an entry is eight
/// bytes, and growing the index touches no record.
class SlotIndex {
 public:
  /// The slot with this hash that `matches`, or no_slot.
  template <class Matches>
  [[nodiscard]] Slot find(Hash hash, Matches matches) const {
    if (size_ == 0) return no_slot;
    for (std::size_t at = home(hash);; at = next(at)) {
      const Entry entry = entries_[at];
      if (entry.slot == no_slot || (entry.hash == hash && matches(entry.slot))) return entry.slot;
    }
  }

  void prefetch(Hash hash) const {
    if (size_ > 0) fetch_soon(&entries_[home(hash)]);
  }
  /// The first slot with this hash, which reads no record.
  [[nodiscard]] Slot guess(Hash hash) const {
    return find(hash, [](Slot) { return true; });
  }

  void insert(Heap& heap, Hash hash, Slot slot);
  /// The entry must be present.
  void erase(Heap& heap, Hash hash, Slot slot);

  template <class Visit>
  void for_each_block(Epoch since, Visit& visit) const {
    entries_.for_each_block(since, visit);
    outgrown_.for_each_block(since, visit);
  }

 private:
  struct Entry {
    Hash hash = 0;
    Slot slot = no_slot;
  };

  [[nodiscard]] std::size_t mask() const { return entries_.size() - 1; }
  [[nodiscard]] std::size_t home(Hash hash) const { return hash & mask(); }
  [[nodiscard]] std::size_t next(std::size_t at) const { return (at + 1) & mask(); }
  [[nodiscard]] std::size_t distance(std::size_t from, std::size_t to) const { return (to - from) & mask(); }

  void place(Heap& heap, Entry entry);
  void grow(Heap& heap);

  PagedArray<Entry> entries_;
  PagedArray<Entry> outgrown_;  ///< Only during grow(), so that its blocks are found if that fails.
  std::size_t size_ = 0;
};

}  // namespace ifmap_v1::db
