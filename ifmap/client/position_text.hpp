#pragma once

#include <string>
#include <string_view>

#include "ifmap/result.hpp"
#include "ifmap/sync/position.hpp"

namespace ifmap_v1::client {

/// A position as one line of JSON that may stand in an XML comment.
std::string position_text(const sync::Position& position);
Result<sync::Position> read_position(std::string_view text);

}  // namespace ifmap_v1::client
