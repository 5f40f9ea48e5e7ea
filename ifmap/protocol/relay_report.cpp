#include "ifmap/protocol/relay_report.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/number.hpp"

namespace ifmap_v1::protocol {
namespace {

std::string_view value_of(std::string_view key, std::string_view text) {
  const std::size_t start = text.find(key);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + key.size());
  return text.substr(0, text.find(','));
}

}  // namespace

std::string header_text(const RelayReport& report) {
  return fmt::format("ground={}, age={}", to_string(report.ground.value_or(Ground::none)),
                     report.age.count());
}

std::optional<RelayReport> read_relay_report(std::string_view text) {
  const auto age = number_in<std::uint64_t>(value_of("age=", text));
  if (!age) return std::nullopt;
  constexpr std::uint64_t oldest = std::chrono::milliseconds{std::chrono::years{10}}.count();
  RelayReport report{std::nullopt, std::chrono::milliseconds{std::min(*age, oldest)}};
  for (const Ground ground :
       {Ground::digest, Ground::truth, Ground::release, Ground::marker, Ground::graph, Ground::quiet}) {
    if (value_of("ground=", text) == to_string(ground)) report.ground = ground;
  }
  return report;
}

}  // namespace ifmap_v1::protocol
