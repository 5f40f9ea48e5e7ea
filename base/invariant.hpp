#pragma once

#include <stdexcept>
#include <string>

#include "ifmap/namespace.hpp"

namespace ifmap_v1 {

/// Checked in every build: with a broken invariant, going on could delete what is valid.
inline void invariant(bool holds, const char* what) {
  if (!holds) throw std::logic_error{std::string{"ifmap-client has a bug; this should be so: "} + what};
}

}  // namespace ifmap_v1
