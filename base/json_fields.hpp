#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <boost/json/value.hpp>

#include "base/number.hpp"

namespace ifmap_v1 {

/// Null if `object` is no object, or lacks the field.
inline const boost::json::value& field(const boost::json::value& object, std::string_view name) {
  static const boost::json::value null;
  const boost::json::value* found = object.is_object() ? object.get_object().if_contains(name) : nullptr;
  return found != nullptr ? *found : null;
}

/// Other programs write numbers as numbers or as strings, as they please.
inline std::optional<std::int64_t> whole_number(const boost::json::value& value) {
  if (value.is_int64()) return value.get_int64();
  return value.is_string() ? number_in<std::int64_t>(value.get_string()) : std::nullopt;
}

}  // namespace ifmap_v1
