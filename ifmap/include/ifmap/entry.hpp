#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "ifmap/db/item.hpp"

namespace ifmap_v1 {

using Timestamp = std::chrono::sys_time<std::chrono::microseconds>;

/// The element of a reply that an entry stood in: searchResult, updateResult, deleteResult or notifyResult.
enum class EntryKind : std::uint8_t { found, updated, deleted, notified };

/// One value as a server reports it.
struct Entry {
  EntryKind kind = EntryKind::found;
  db::Item item;
  std::string subscription = {};
  std::string publisher_id = {};
  std::optional<Timestamp> timestamp = {};

  bool operator==(const Entry&) const = default;
};

}  // namespace ifmap_v1
