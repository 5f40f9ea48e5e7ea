#pragma once

#include <utility>
#include <vector>

#include "ifmap/protocol/marker_item.hpp"
#include "ifmap/protocol/metadata.hpp"

namespace ifmap_v1::sync {

/// The entries of a reply that follow a marker whose digest was met. They are put aside until the state at
/// that marker has been judged.
///
/// Under steady changes a reply may hold the end of batch 7, its marker, and the start of batch 8; the next
/// one the end of 8, its marker and the start of 9. If only the ends of replies were judged, none would
/// match.
class UnmarkedTail {
 public:
  void open() { is_open_ = true; }
  [[nodiscard]] bool is_open() const { return is_open_; }
  [[nodiscard]] bool is_empty() const { return entries_.empty(); }

  /// It takes no marker, and nothing while it is closed or full.
  bool takes(const Entry& entry) {
    if (!is_open_ || bytes_ > most_bytes || protocol::is_marker(entry.item.metadata)) return false;
    entries_.push_back(entry);
    bytes_ += sizeof(Entry) + protocol::size_of(entry);
    return true;
  }

  std::vector<Entry> close() { return std::exchange(*this, {}).entries_; }

 private:
  static constexpr std::size_t most_bytes = std::size_t{16} << 20U;

  std::vector<Entry> entries_;
  std::size_t bytes_ = 0;
  bool is_open_ = false;
};

}  // namespace ifmap_v1::sync
