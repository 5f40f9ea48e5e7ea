#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "ifmap/status.hpp"

namespace ifmap_v1::protocol {

/// What a relay says of its graph, in a header that contrail-control ignores: `Ifmap-Relay: ground=truth,
/// age=0`.
struct RelayReport {
  std::optional<Ground> ground;   ///< Nothing unless a witness has confirmed the graph.
  std::chrono::milliseconds age;  ///< Since it was last known to be current.
};

inline constexpr std::string_view relay_header = "Ifmap-Relay";

std::string header_text(const RelayReport& report);
/// Nothing for any other text. A ground of a later release counts as none.
std::optional<RelayReport> read_relay_report(std::string_view text);

}  // namespace ifmap_v1::protocol
