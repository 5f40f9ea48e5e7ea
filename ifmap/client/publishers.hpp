#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <unordered_map>

#include "ifmap/entry.hpp"

namespace ifmap_v1::client {

/// Whose items a session has heard of since its last commit. The graph itself keeps no publishers.
///
/// Nearly all items are one publisher's, so only the others and the deletes take memory.
class Publishers {
 public:
  void note(std::span<const Entry> entries);
  /// Entries have gone by that were not noted.
  void note_a_gap() { has_gaps_ = true; }

  // Both are empty if it is not known. They need only the item's name and ends.
  [[nodiscard]] std::string of_written(const db::Item& item) const;
  /// No one reports the deletes that an audit finds, so those have no publisher.
  [[nodiscard]] std::string of_deleted(const db::Item& item) const;

 private:
  std::string usual_;
  std::unordered_map<std::size_t, std::string> others_;  ///< By a hash of the item's name and ends.
  bool has_gaps_ = false;
};

}  // namespace ifmap_v1::client
