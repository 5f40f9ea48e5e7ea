#pragma once

#include <functional>
#include <span>

#include "ifmap/cli/commands.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace ifmap_v1::cli {

/// Parsing with `app` then puts the command that was asked for into `chosen`.
void define_commands(CLI::App& app, std::function<Exit()>& chosen);

/// The command that the arguments ask for, ready to run. Throws std::invalid_argument for bad usage.
std::function<Exit()> parse_arguments(std::span<const char* const> arguments);

}  // namespace ifmap_v1::cli
