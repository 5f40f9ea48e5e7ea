#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ifmap/namespace.hpp"

namespace ifmap_v1::db {

/// What is at a path is not of the type that was asked for. The message names both.
class WrongType : public std::runtime_error {
 public:
  WrongType(std::string_view path, std::string_view problem);
  /// The same error, which also names the node or the link that has the value.
  WrongType(const WrongType& error, std::string_view owner);
};

/// What a metadata element holds, as canonical XML: equal values have equal text.
///
/// A path leads to elements inside it, such as `uuid/uuid-mslong`, or ends in an attribute, such as
/// `rate/@unit`. They can be read as bool, any integer, double, std::string, or as a Value again.
struct Value {
  std::string attributes = {};  ///< Sorted, each with a space before it: ` unit="s"`.
  std::string content = {};     ///< What stands between the tags: `<uuid>...</uuid>`, or escaped text.

  /// The text directly inside the element, unescaped.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool empty() const { return attributes.empty() && content.empty(); }

  /// Nothing if the path leads nowhere, or if a bool or a number is empty. Throws WrongType, also if it
  /// repeats.
  template <class T>
  [[nodiscard]] std::optional<T> get(std::string_view path = {}) const;
  /// All that the path leads to, in order. Throws WrongType.
  template <class T>
  [[nodiscard]] std::vector<T> get_all(std::string_view path = {}) const;

  auto operator<=>(const Value&) const = default;
};

/// Not part of the interface.
namespace detail {

std::vector<Value> select(const Value& value, std::string_view path);
std::string to_text(const Value& value, std::string_view path);
bool to_bool(const Value& value, std::string_view path);
double to_double(const Value& value, std::string_view path);
std::int64_t to_signed(const Value& value, std::string_view path);
std::uint64_t to_unsigned(const Value& value, std::string_view path);

template <class T>
T narrowed(std::integral auto number, std::string_view path) {
  if (!std::in_range<T>(number)) throw WrongType{path, std::to_string(number) + " is out of range"};
  return static_cast<T>(number);
}

template <class T>
T convert(const Value& value, std::string_view path) {
  if constexpr (std::same_as<T, Value>) {
    return value;
  } else if constexpr (std::same_as<T, std::string>) {
    return to_text(value, path);
  } else if constexpr (std::same_as<T, bool>) {
    return to_bool(value, path);
  } else if constexpr (std::same_as<T, double>) {
    return to_double(value, path);
  } else if constexpr (std::signed_integral<T>) {
    return narrowed<T>(to_signed(value, path), path);
  } else {
    static_assert(std::unsigned_integral<T>, "read a bool, an integer, a double, a std::string or a Value");
    return narrowed<T>(to_unsigned(value, path), path);
  }
}

template <class T>
std::vector<T> convert_all(const std::vector<Value>& values, std::string_view path) {
  std::vector<T> converted;
  for (const Value& value : values) {
    if (!std::is_arithmetic_v<T> || !value.content.empty()) converted.push_back(convert<T>(value, path));
  }
  return converted;
}

template <class T>
std::optional<T> only(std::vector<T> all, std::string_view path) {
  if (all.size() > 1) throw WrongType{path, "it repeats, so it needs get_all()"};
  return all.empty() ? std::nullopt : std::optional<T>{std::move(all.front())};
}

}  // namespace detail

template <class T>
std::vector<T> Value::get_all(std::string_view path) const {
  return detail::convert_all<T>(detail::select(*this, path), path);
}

template <class T>
std::optional<T> Value::get(std::string_view path) const {
  return detail::only(get_all<T>(path), path);
}

}  // namespace ifmap_v1::db
