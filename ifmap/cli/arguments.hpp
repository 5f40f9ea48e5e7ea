#pragma once

#include <functional>
#include <span>

#include "ifmap/cli/commands.hpp"

namespace ifmap_v1::cli {

/// The command that the arguments ask for, ready to run. Throws std::invalid_argument for bad usage.
std::function<Exit()> parse_arguments(std::span<const char* const> arguments);

}  // namespace ifmap_v1::cli
