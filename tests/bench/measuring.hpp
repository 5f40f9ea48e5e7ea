#pragma once

#include <algorithm>
#include <fstream>
#include <stdexcept>
#include <vector>

#include "ifmap/client.hpp"
#include "tests/bench/replay_server.hpp"

// What the trials have in common.
namespace ifmap_v1::bench {

inline void require(bool happened) {
  if (!happened) throw std::runtime_error{"the client did not get there"};
}

/// `VmRSS:` is the memory now, and `VmHWM:` its peak.
inline double megabytes_in_use(std::string_view field, const std::string& process = "self") {
  std::ifstream status{"/proc/" + process + "/status"};
  for (std::string word; status >> word && word != field;) {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024 / 1e6;
}

inline void send(Control& control, Traffic traffic, std::size_t updates) {
  control.traffic = traffic;
  control.updates_wanted = updates;
}

inline void sync(Client& client) {
  client.start();
  require(client.wait_until_synced(std::chrono::minutes{10}));
}

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace ifmap_v1::bench
