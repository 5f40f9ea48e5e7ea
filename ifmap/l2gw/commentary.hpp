#pragma once

#include <set>
#include <string>

#include "ifmap/l2gw/vtep.hpp"
#include "ifmap/reconcile/reconciler.hpp"

namespace ifmap_v1::l2gw {

/// Logs each piece of news once, and each further failure with its age.
class Commentary {
 public:
  explicit Commentary(const Vtep& vtep) : vtep_{&vtep} {}

  void operator()(const reconcile::Status& status);

 private:
  const Vtep* vtep_;
  std::set<std::string> said_;
};

}  // namespace ifmap_v1::l2gw
