#pragma once

#include <limits>

#include "db/src/cow/paged_array.hpp"

namespace ifmap_v1::db {

/// The position of a record in its Slab. It is the same in every version that has the record.
using Slot = std::uint32_t;
inline constexpr Slot no_slot = std::numeric_limits<Slot>::max();

/// Records by slot. A free slot holds a default Record, and is used again.
template <class Record>
class Slab {
 public:
  /// One past the highest slot ever used.
  [[nodiscard]] Slot end() const { return static_cast<Slot>(records_.size()); }

  const Record& operator[](Slot slot) const { return records_[slot]; }
  Record& write(Heap& heap, Slot slot) { return records_.write(heap, slot); }

  /// Returns a slot with a default Record.
  Slot add(Heap& heap) {
    if (free_count_ > 0) return free_[--free_count_];
    records_.grow_to(heap, records_.size() + 1);
    return end() - 1;
  }

  /// The record's own blocks must have been dropped.
  void erase(Heap& heap, Slot slot) {
    write(heap, slot) = Record{};
    free_.grow_to(heap, free_count_ + 1);
    free_.write(heap, free_count_++) = slot;
  }

  template <class Visit>
  void scan_unshared(const Slab& other, Visit goes_on) const {
    records_.scan_unshared(other.records_, goes_on);
  }

  template <class Visit>
  void for_each_block(Epoch since, Visit& visit) const {
    records_.for_each_block(since, visit);
    free_.for_each_block(since, visit);
  }

 private:
  PagedArray<Record> records_;
  PagedArray<Slot> free_;
  std::size_t free_count_ = 0;
};

}  // namespace ifmap_v1::db
