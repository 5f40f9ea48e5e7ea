#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ifmap/db/item.hpp"

namespace ifmap_v1::db {

/// All values of one item as one string, so that comparing two items is comparing two strings.
/// A bag is kept sorted. The separators are bytes that XML cannot contain.
struct Packed {
  Cardinality cardinality = Cardinality::single;
  std::string_view bytes;

  bool operator==(const Packed&) const = default;
};

/// Returns a view of `value` or of `buffer`.
std::string_view pack(const Value& value, std::string& buffer);
std::vector<Value> unpack(Packed packed);
Value unpack_first(Packed packed);

std::size_t values_in(std::string_view bag);
/// `value` is the result of pack().
std::string bag_with(std::string_view bag, std::string_view value);
std::string bag_without(std::string_view bag, std::string_view value);

}  // namespace ifmap_v1::db
