#pragma once

#include <optional>
#include <string_view>

#include "ifmap/entry.hpp"

namespace ifmap_v1::protocol {

/// Reads an ifmap-timestamp such as `2026-03-11T02:43:43-07:00`, with its ifmap-timestamp-fraction if there
/// is one. Nothing if it is absent or unreadable: only the marker's age depends on it.
std::optional<Timestamp> parse_timestamp(std::string_view time, std::string_view fraction);

}  // namespace ifmap_v1::protocol
