#pragma once

#include "ifmap/options.hpp"
#include "tests/bench/child.hpp"
#include "tests/bench/replay_server.hpp"

// What the measured client does. Each trial needs a fresh process, because it reads the peak of its own
// memory.
namespace ifmap_v1::bench {

struct SyncCosts {
  Cost cold;
  Cost resync;  ///< The peak is that of both.
  std::size_t changes_reported = 0;
};
SyncCosts sync_twice(ClientOptions options, Control& control);

/// These print rows of a table.
void measure_updates(const ClientOptions& options, Control& control);
/// Each of four readers rests for `pause` between two views.
void measure_churn(const ClientOptions& options, Control& control, std::size_t changes,
                   std::chrono::microseconds pause);

}  // namespace ifmap_v1::bench
