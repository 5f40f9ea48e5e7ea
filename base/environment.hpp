#pragma once

#include <cstdlib>
#include <optional>
#include <string>

#include "ifmap/namespace.hpp"

namespace ifmap_v1 {

/// Nothing if it is not set.
inline std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing here sets one
  return value == nullptr ? std::nullopt : std::optional<std::string>{value};
}

}  // namespace ifmap_v1
