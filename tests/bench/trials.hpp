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

/// From constructing a client to a readable graph. If the cache does not exist, it syncs and writes it.
Cost start_from_cache(const ClientOptions& options);

// These print rows of a table.
void measure_loopback();
void measure_updates(const ClientOptions& options, Control& control);
void measure_updates_while_saving(const ClientOptions& options, Control& control);

/// Four threads that open one view after another.
struct Readers {
  const char* description;
  std::chrono::microseconds rest;
  /// They then take as much of the cores, and share nothing with the client.
  bool read_another_graph = false;
};
void measure_churn(const ClientOptions& options, Control& control, std::size_t changes,
                   const Readers& readers);

}  // namespace ifmap_v1::bench
