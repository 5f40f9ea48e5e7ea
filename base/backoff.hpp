#pragma once

#include <algorithm>
#include <random>

#include "base/time.hpp"

namespace ifmap_v1 {

using Random = std::mt19937_64;

/// A time in [0, limit). Unlike the standard distributions, a seed gives the same result in every library.
inline Duration up_to(Duration limit, Random& random) {
  if (limit <= Duration::zero()) return {};
  return Duration{static_cast<Duration::rep>(random() % static_cast<Random::result_type>(limit.count()))};
}

/// Delays that double from `first` to `longest`, each spread by half its length in both directions so that
/// clients that failed together do not retry together.
class Backoff {
 public:
  Backoff(Duration first, Duration longest) : first_{first}, longest_{longest}, next_{first} {}

  Duration next(Random& random) {
    const Duration delay = (next_ / 2) + up_to(next_, random);
    next_ = std::min(next_ * 2, longest_);
    return delay;
  }

  void reset() { next_ = first_; }

 private:
  Duration first_;
  Duration longest_;
  Duration next_;
};

}  // namespace ifmap_v1
