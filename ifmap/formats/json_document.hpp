#pragma once

#include <optional>
#include <span>
#include <string>

#include <boost/json/value.hpp>

#include "ifmap/db/item.hpp"
#include "ifmap/marker.hpp"

// The JSON form as a document, for what compares or rearranges it.
namespace ifmap_v1::formats {

/// boost::json::serialize(), with the characters that a terminal acts on escaped too.
std::string serialise(const boost::json::value& value);

/// As append_values_json().
boost::json::value values_json(std::span<const db::Metadata> values);
boost::json::value marker_json(const std::optional<Marker>& marker);

inline boost::json::value or_null(const std::string& text) {
  return text.empty() ? boost::json::value{} : boost::json::value(text);
}

/// The repeats in an array, or else the one value.
inline std::span<const boost::json::value> one_or_many(const boost::json::value& value) {
  if (!value.is_array()) return {&value, 1};
  return {value.get_array().data(), value.get_array().size()};
}

/// On one line, for people: text as it is, and anything else as `path=text path=text`.
std::string summary(const boost::json::value& value);
std::string summary(std::span<const db::Metadata> values);

}  // namespace ifmap_v1::formats
