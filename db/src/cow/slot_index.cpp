#include "db/src/cow/slot_index.hpp"

#include <algorithm>

namespace ifmap_v1::db {

void SlotIndex::insert(Heap& heap, Hash hash, Slot slot) {
  if (++size_ * 4 > entries_.size() * 3) grow(heap);
  place(heap, {hash, slot});
}

void SlotIndex::erase(Heap& heap, Hash hash, Slot slot) {
  std::size_t hole = home(hash);
  while (entries_[hole].slot != slot) hole = next(hole);
  // Closing the hole, rather than marking it, keeps lookups short under endless churn.
  for (std::size_t at = next(hole); entries_[at].slot != no_slot; at = next(at)) {
    const Entry entry = entries_[at];
    if (distance(home(entry.hash), at) < distance(hole, at)) continue;
    entries_.write(heap, hole) = entry;
    hole = at;
  }
  entries_.write(heap, hole) = {};
  --size_;
}

void SlotIndex::place(Heap& heap, Entry entry) {
  std::size_t at = home(entry.hash);
  while (entries_[at].slot != no_slot) at = next(at);
  entries_.write(heap, at) = entry;
}

void SlotIndex::grow(Heap& heap) {
  outgrown_ = std::exchange(entries_, {});
  entries_.grow_to(heap, std::max<std::size_t>(16, outgrown_.size() * 2));
  for (std::size_t at = 0; at < outgrown_.size(); ++at) {
    if (outgrown_[at].slot != no_slot) place(heap, outgrown_[at]);
  }
  heap.drop_all(outgrown_);
}

}  // namespace ifmap_v1::db
