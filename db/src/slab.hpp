#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "db/src/large_pages.hpp"

namespace ifmap_v1::db {

/// The position of a record in its Slab. Half the size of a pointer.
using Slot = std::uint32_t;
inline constexpr Slot no_slot = std::numeric_limits<Slot>::max();

/// Records that never move, so growing needs no second copy. Freed slots are used again.
template <class Record>
class Slab {
 public:
  Slot add(Record record) {
    if (free_.empty()) {
      // A large slab doubles, to get large pages. What it has not touched yet takes no memory.
      if (blocks_.empty() || blocks_.back().size() == blocks_.back().capacity())
        blocks_.emplace_back().reserve(end_ < 1024 * row_size ? row_size : end_);
      Record& added = blocks_.back().emplace_back(std::move(record));
      if (end_ % row_size == 0) rows_.push_back(&added);
      return end_++;
    }
    const Slot slot = free_.back();
    free_.pop_back();
    (*this)[slot] = std::move(record);
    return slot;
  }

  /// Leaves a default Record in the slot.
  void erase(Slot slot) {
    (*this)[slot] = Record{};
    free_.push_back(slot);
  }

  Record& operator[](Slot slot) { return rows_[slot / row_size][slot % row_size]; }
  const Record& operator[](Slot slot) const { return rows_[slot / row_size][slot % row_size]; }

  [[nodiscard]] std::size_t size() const { return end_ - free_.size(); }
  [[nodiscard]] std::size_t memory() const { return end_ * sizeof(Record); }
  /// One past the highest slot ever used.
  [[nodiscard]] Slot end() const { return end_; }

 private:
  static constexpr Slot row_size = 64;

  std::vector<Record*> rows_;
  std::vector<std::vector<Record, LargePages<Record>>> blocks_;
  std::vector<Slot> free_;
  Slot end_ = 0;
};

}  // namespace ifmap_v1::db
