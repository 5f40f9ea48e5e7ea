#include "ifmap/protocol/timestamp.hpp"

namespace ifmap_v1::protocol {
namespace {

using namespace std::chrono;

bool is_digit(char character) { return character >= '0' && character <= '9'; }

inline bool starts_like(std::string_view text, std::string_view pattern) {
  if (text.size() < pattern.size()) return false;
#pragma GCC unroll 20
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '0' ? !is_digit(text[at]) : text[at] != pattern[at]) return false;
  }
  return true;
}

int number(std::string_view text, std::size_t offset, std::size_t length = 2) {
  int value = 0;
  for (std::size_t at = offset; at < offset + length; ++at) value = (value * 10) + (text[at] - '0');
  return value;
}

/// Takes `.123` off the front of `text`, if it is there.
microseconds take_fraction(std::string_view& text) {
  microseconds sum{0};
  if (!text.starts_with('.')) return sum;
  text.remove_prefix(1);
  for (microseconds place{100'000}; starts_like(text, "0"); place /= 10, text.remove_prefix(1)) {
    sum += place * number(text, 0, 1);
  }
  return sum;
}

}  // namespace

// By hand, because GCC 12 has no std::chrono::parse and strptime would take longer than the rest of the item.
std::optional<Timestamp> parse_timestamp(std::string_view time, std::string_view fraction) {
  constexpr std::string_view pattern = "0000-00-00T00:00:00";
  if (!starts_like(time, pattern)) return std::nullopt;
  const year_month_day date = year{number(time, 0, 4)} / number(time, 5) / number(time, 8);
  if (!date.ok()) return std::nullopt;
  Timestamp result =
      sys_days{date} + hours{number(time, 11)} + minutes{number(time, 14)} + seconds{number(time, 17)};

  std::string_view zone = time.substr(pattern.size());
  result += take_fraction(zone);
  if (starts_like(zone, "+00:00") || starts_like(zone, "-00:00")) {
    const minutes offset = hours{number(zone, 1)} + minutes{number(zone, 4)};
    result += zone.front() == '+' ? -offset : offset;
  }
  if (fraction.starts_with('0')) fraction.remove_prefix(1);
  return result + take_fraction(fraction);
}

}  // namespace ifmap_v1::protocol
