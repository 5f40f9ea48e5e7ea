#pragma once

#include <array>
#include <chrono>
#include <ctime>
#include <string>

namespace ifmap_v1 {

/// Such as `2026-03-11T02:43:43.120Z`.
template <class Precision>
std::string in_utc(std::chrono::sys_time<Precision> time) {
  const auto whole = std::chrono::floor<std::chrono::seconds>(time);
  const std::time_t seconds = whole.time_since_epoch().count();
  std::tm parts{};
  std::array<char, 32> text{};
  const std::size_t length = std::strftime(text.data(), text.size(), "%FT%T.", gmtime_r(&seconds, &parts));
  const std::string padded = std::to_string(1000 + ((time - whole) / std::chrono::milliseconds{1}));
  return std::string{text.data(), length} + padded.substr(1) + "Z";
}

}  // namespace ifmap_v1
