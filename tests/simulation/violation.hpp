#pragma once

#include <stdexcept>

#include "ifmap/namespace.hpp"

namespace ifmap_v1::sim {

/// A broken promise. The message starts with its name, such as "G3".
class Violation : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace ifmap_v1::sim
