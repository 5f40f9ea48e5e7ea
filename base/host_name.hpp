#pragma once

#include <array>
#include <string>

#include <unistd.h>

namespace ifmap_v1 {

inline std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace ifmap_v1
