#pragma once

#include <random>
#include <string>

#include <fmt/format.h>

namespace ifmap_v1 {

/// 128 bits from the system's source of randomness, in hex.
inline std::string random_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

}  // namespace ifmap_v1
