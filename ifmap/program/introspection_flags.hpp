#pragma once

#include <memory>

#include "ifmap/introspection.hpp"

namespace ifmap_v1::cli {

/// Where a program that keeps running serves its status, as it was typed.
struct IntrospectionFlags {
  introspection::Options options{.listen = {}};  ///< An empty `listen` is nowhere.

  /// Logs the address. Null if there is none.
  [[nodiscard]] std::unique_ptr<introspection::Server> serve(Client& client,
                                                             std::function<RelayStatus()> relay = {}) const;
};

}  // namespace ifmap_v1::cli
