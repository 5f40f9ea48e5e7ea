#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string>

#include "base/escape.hpp"
#include "base/json_fields.hpp"
#include "ifmap/formats/json_document.hpp"

namespace ifmap_v1::introspection {

using Json = boost::json::value;

// The other end may be of another release, or not ours at all, so no field is relied on.

inline std::string text_at(const Json& object, std::string_view name) {
  const Json& value = field(object, name);
  if (value.is_null()) return {};
  return value.is_string() ? printable(value.get_string()) : formats::serialise(value);
}

inline double number_at(const Json& object, std::string_view name) {
  const Json& value = field(object, name);
  return value.is_number() ? value.to_number<double>() : 0;
}

inline bool is_true(const Json& object, std::string_view name) { return field(object, name) == Json(true); }

inline std::span<const Json> list_at(const Json& object, std::string_view name) {
  return field(object, name).is_array() ? formats::one_or_many(field(object, name)) : std::span<const Json>{};
}

inline std::string span_of_time(double seconds) {
  const long whole = std::lround(std::clamp(seconds, 0.0, 1e12));
  if (whole < 120) return std::to_string(whole) + " s";
  if (whole < 7200) return std::to_string(whole / 60) + " min";
  return whole < 172'800 ? std::to_string(whole / 3600) + " h" : std::to_string(whole / 86'400) + " days";
}

/// `TYPE:NAME`.
inline std::string label_of(const Json& node) {
  return formats::summary(field(node, "type")) + ":" + formats::summary(field(node, "name"));
}

}  // namespace ifmap_v1::introspection
