#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "ifmap/namespace.hpp"

namespace ifmap_v1::db {

/// A node's UUID: the `uuid-mslong` and `uuid-lslong` of its id-perms.
struct Uuid {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  /// Reads `7285b8b4-63e7-4251-8690-bbef70c2ccc1`. Throws std::invalid_argument.
  static Uuid parse(std::string_view text);
  [[nodiscard]] std::string to_string() const;

  auto operator<=>(const Uuid&) const = default;
};

}  // namespace ifmap_v1::db
