#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ifmap/db/item.hpp"

namespace ifmap_v1::db {

/// The sum of a hash of each value of a graph, so it does not depend on their order. docs/digest.md specifies
/// it. It catches mistakes, and is easy to forge.
struct Digest {
  std::uint64_t sum = 0;

  /// Of one value, which must be in canonical form, as a graph and parse_metadata() give it.
  static Digest of(const Item& item);

  /// Reads 16 hexadecimal digits. Throws std::invalid_argument.
  static Digest parse(std::string_view text);
  [[nodiscard]] std::string to_string() const;

  Digest& operator+=(Digest other) { return *this = {sum + other.sum}; }
  Digest& operator-=(Digest other) { return *this = {sum - other.sum}; }
  bool operator==(const Digest&) const = default;
};

}  // namespace ifmap_v1::db
