#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "ifmap/entry.hpp"

namespace ifmap_v1::sync {

/// One live update or delete, reduced to what is needed to know it again on another server.
struct Write {
  db::Item item;           ///< Without its value, and with its ends in order.
  std::size_t effect = 0;  ///< A hash of its kind and its value.
};

/// The most that is spent on remembering writes. It is enough for about 20,000.
inline constexpr std::size_t memory_for_writes = std::size_t{8} << 20U;
/// Roughly what one write of this item takes of that.
std::size_t memory_of_a_write(const db::Item& item);

/// The writes of a reply or a commit that is not complete yet.
class Writes {
 public:
  /// Those of a snapshot, notifications and the marker are no writes.
  void add(std::span<const Entry> entries);

  /// Whether there were too many to keep. The list is then empty.
  [[nodiscard]] bool has_overflowed() const { return memory_ > memory_for_writes; }
  [[nodiscard]] std::span<Write> list() { return list_; }

 private:
  std::vector<Write> list_;
  std::size_t memory_ = 0;
};

}  // namespace ifmap_v1::sync
