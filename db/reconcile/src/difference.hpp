#pragma once

#include <vector>

#include "ifmap/reconcile/reconciler.hpp"

namespace ifmap_v1::reconcile {

/// All that separates a device from what is desired.
struct Difference {
  Difference() = default;
  Difference(const Objects& desired, Standing standing, const Objects& observed);

  [[nodiscard]] bool empty() const { return ready.empty() && blocked.empty(); }

  /// What can be done now, in any order. Removals stand first, because they may make room.
  std::vector<Operation> ready;
  /// The keys of the rest, and why.
  std::map<std::string, std::string> blocked;
};

}  // namespace ifmap_v1::reconcile
