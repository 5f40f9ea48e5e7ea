#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <boost/json/value.hpp>

#include "common/number.hpp"
#include "discovery/http/url.hpp"

namespace ifmap::discovery {

/// Null if `object` is no object, or lacks the field.
inline const boost::json::value& field(const boost::json::value& object, std::string_view name) {
  static const boost::json::value null;
  const boost::json::value* found = object.is_object() ? object.get_object().if_contains(name) : nullptr;
  return found != nullptr ? *found : null;
}

/// Registries write numbers as numbers or as strings, as they please.
inline std::optional<std::int64_t> whole_number(const boost::json::value& value) {
  if (value.is_int64()) return value.get_int64();
  return value.is_string() ? number_in<std::int64_t>(value.get_string()) : std::nullopt;
}

/// Nothing unless these are a host and a port.
inline std::optional<std::string> https_url(const boost::json::value& address,
                                            const boost::json::value& port) {
  const std::int64_t number = whole_number(port).value_or(0);
  if (!address.is_string() || number < 1 || number > UINT16_MAX) return std::nullopt;
  const http::Url url{.host = std::string{address.get_string()}, .port = static_cast<std::uint16_t>(number)};
  try {
    return http::parse_url(url.to_string()).host == url.host ? std::optional{url.to_string()} : std::nullopt;
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

}  // namespace ifmap::discovery
