#pragma once

#include <cstddef>
#include <string>

namespace ifmap_v1::bench {

/// A snapshot's time and memory, and what it and readers that have stopped do to updates. Up to 100,000
/// items, also an update to 200 subscribers, and the same snapshot from the irond at `irond`, unless that is
/// empty.
void measure_relay(std::size_t items, const std::string& irond);

}  // namespace ifmap_v1::bench
