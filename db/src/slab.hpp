#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <vector>

#include "ifmap/namespace.hpp"

namespace ifmap::db {

/// The position of a record in its Slab. Half the size of a pointer.
using Slot = std::uint32_t;
inline constexpr Slot no_slot = std::numeric_limits<Slot>::max();

/// Records that never move, so growing needs no second copy. Freed slots are used again.
template <class Record>
class Slab {
 public:
  Slot add(Record record) {
    if (free_.empty()) {
      records_.push_back(std::move(record));
      return end() - 1;
    }
    const Slot slot = free_.back();
    free_.pop_back();
    records_[slot] = std::move(record);
    return slot;
  }

  /// Leaves a default Record in the slot.
  void erase(Slot slot) {
    records_[slot] = Record{};
    free_.push_back(slot);
  }

  Record& operator[](Slot slot) { return records_[slot]; }
  const Record& operator[](Slot slot) const { return records_[slot]; }

  [[nodiscard]] std::size_t size() const { return records_.size() - free_.size(); }
  /// One past the highest slot ever used.
  [[nodiscard]] Slot end() const { return static_cast<Slot>(records_.size()); }

 private:
  std::deque<Record> records_;
  std::vector<Slot> free_;
};

}  // namespace ifmap::db
