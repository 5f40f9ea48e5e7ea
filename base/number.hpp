#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace ifmap_v1 {

/// Nothing unless all of `text` is one number that fits.
template <class Number>
std::optional<Number> number_in(std::string_view text, auto... base) {
  Number number{};
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number, base...);
  return error == std::errc{} && stop == text.end() ? std::optional{number} : std::nullopt;
}

}  // namespace ifmap_v1
