#pragma once

#include <set>
#include <string>

#include "ifmap/reconcile/reconciler.hpp"
#include "vtep.hpp"

namespace l2gw {

/// Logs each piece of news once, and each further failure with its age.
class Commentary {
 public:
  explicit Commentary(const Vtep& vtep) : vtep_{&vtep} {}

  void operator()(const ifmap::reconcile::Status& status);

 private:
  const Vtep* vtep_;
  std::set<std::string> said_;
};

}  // namespace l2gw
