#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

#include "db/src/slab.hpp"

namespace ifmap_v1::db {

/// A flat hash index from a key to the slot of its record. The keys stay in the records: an entry is eight
/// bytes, and growing the index touches no record.
class SlotIndex {
 public:
  using Hash = std::uint32_t;

  /// The slot with this hash that `matches`, or no_slot.
  template <class Matches>
  [[nodiscard]] Slot find(Hash hash, Matches matches) const {
    if (size_ == 0) return no_slot;
    for (std::size_t at = home(hash); entries_[at].slot != no_slot; at = next(at)) {
      if (entries_[at].hash == hash && matches(entries_[at].slot)) return entries_[at].slot;
    }
    return no_slot;
  }

  void prefetch(Hash hash) const {
    if (size_ > 0) fetch_soon(&entries_[home(hash)]);
  }
  /// The first slot with this hash, which reads no record.
  [[nodiscard]] Slot guess(Hash hash) const {
    return find(hash, [](Slot) { return true; });
  }

  void insert(Hash hash, Slot slot) {
    if (++size_ * 4 > entries_.size() * 3) grow();
    place({hash, slot});
  }

  /// The entry must be present.
  void erase(Hash hash, Slot slot) {
    std::size_t hole = home(hash);
    while (entries_[hole].slot != slot) hole = next(hole);
    // Closing the hole, rather than marking it, keeps lookups short under endless churn.
    for (std::size_t at = next(hole); entries_[at].slot != no_slot; at = next(at)) {
      if (distance(home(entries_[at].hash), at) < distance(hole, at)) continue;
      entries_[hole] = entries_[at];
      hole = at;
    }
    entries_[hole] = {};
    --size_;
  }

  [[nodiscard]] std::size_t memory() const { return entries_.size() * sizeof(Entry); }

 private:
  struct Entry {
    Hash hash = 0;
    Slot slot = no_slot;
  };

  [[nodiscard]] std::size_t mask() const { return entries_.size() - 1; }
  [[nodiscard]] std::size_t home(Hash hash) const { return hash & mask(); }
  [[nodiscard]] std::size_t next(std::size_t at) const { return (at + 1) & mask(); }
  [[nodiscard]] std::size_t distance(std::size_t from, std::size_t to) const { return (to - from) & mask(); }

  void place(Entry entry) {
    std::size_t at = home(entry.hash);
    while (entries_[at].slot != no_slot) at = next(at);
    entries_[at] = entry;
  }

  void grow() {
    const std::size_t capacity = std::max<std::size_t>(16, entries_.size() * 2);
    for (const Entry entry : std::exchange(entries_, Entries(capacity))) {
      if (entry.slot != no_slot) place(entry);
    }
  }

  using Entries = std::vector<Entry, LargePages<Entry>>;
  Entries entries_;
  std::size_t size_ = 0;
};

inline constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;

/// Types and namespaces are few and long, and their last bytes tell them apart well enough.
inline SlotIndex::Hash hash_of(std::string_view name, std::string_view kind) {
  std::uint64_t ending = 0;
  if (kind.size() >= sizeof ending) std::memcpy(&ending, &kind[kind.size() - sizeof ending], sizeof ending);
  return static_cast<SlotIndex::Hash>(std::hash<std::string_view>{}(name) +
                                      (((ending + kind.size()) * golden_ratio) >> 32U));
}

}  // namespace ifmap_v1::db
