#pragma once

#include <stdexcept>

#include "ifmap/discovery/registration.hpp"

namespace ifmap_v1::discovery {

/// What a registration says of itself.
struct Health {
  bool is_up = false;
  std::string reason = "starting";
};

/// Names become parts of URLs and of ZooKeeper paths, so they are kept to what is safe in both.
inline std::string checked_name(const std::string& name, const std::string& what) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.:";
  if (name.find_first_not_of('.') != std::string::npos &&
      name.find_first_not_of(allowed) == std::string::npos)
    return name;
  throw std::invalid_argument{"the " + what + " must consist of letters, digits and -_.:"};
}

inline Instance checked(const Instance& instance) {
  checked_name(instance.service, "service's name");
  checked_name(instance.id, "instance's id");
  if (instance.address.empty() || instance.port == 0)
    throw std::invalid_argument{"an instance needs an address and a port"};
  return instance;
}

}  // namespace ifmap_v1::discovery
