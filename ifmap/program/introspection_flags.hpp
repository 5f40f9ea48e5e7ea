#pragma once

#include <memory>
#include <string_view>

#include "ifmap/introspection.hpp"
#include "ifmap/introspection/listeners.hpp"

namespace ifmap_v1::cli {

/// Where a program that keeps running serves its status, as it was typed.
struct IntrospectionFlags {
  introspection::Options options{.listen = {}};  ///< An empty `listen` is no port.

  /// Serves on the port, and on a socket of that name. Logs where, or why there is no socket. Null if there
  /// is neither.
  [[nodiscard]] std::unique_ptr<introspection::Listeners> serve(
      Client& client, std::string_view name, std::function<RelayStatus()> relay = {}) const;
};

}  // namespace ifmap_v1::cli
