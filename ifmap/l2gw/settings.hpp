#pragma once

#include <optional>
#include <span>

#include "ifmap/l2gw/link.hpp"
#include "ifmap/program/connection.hpp"
#include "ifmap/program/introspection_flags.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace ifmap_v1::l2gw {

struct Settings {
  cli::Connection connection;
  std::string router;
  LinkOptions vtep;
  zookeeper::Options election;
  std::chrono::milliseconds resign_after = std::chrono::seconds{60};
  cli::IntrospectionFlags introspection;
};

void define_options(CLI::App& app, Settings& settings);

/// Nothing if it has printed help or the version. Throws std::invalid_argument for bad usage.
std::optional<Settings> parse_settings(std::span<const char* const> arguments);

}  // namespace ifmap_v1::l2gw
