#pragma once

#include <span>
#include <string>

#include <boost/json/parse_options.hpp>
#include <boost/json/value.hpp>

#include "ifmap/db/item.hpp"

// The JSON form as a document, for what compares or rearranges it.
namespace ifmap_v1::formats {

/// Deep enough for any value that a reader lets in.
boost::json::parse_options deep_json();
boost::json::value parse_json(std::string_view text);
/// Unlike boost::json::serialize(), it lets no control character through.
std::string serialise(const boost::json::value& value);

boost::json::value values_json(std::span<const db::Metadata> values);

/// The repeats in an array, or else the one value.
inline std::span<const boost::json::value> one_or_many(const boost::json::value& value) {
  if (!value.is_array()) return {&value, 1};
  return {value.get_array().data(), value.get_array().size()};
}

/// On one line, for people: text as it is, and anything else as `path=text path=text`.
std::string summary(const boost::json::value& value);
std::string summary(std::span<const db::Metadata> values);

}  // namespace ifmap_v1::formats
