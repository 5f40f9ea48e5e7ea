#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "ifmap/client/reporter.hpp"
#include "ifmap/relay.hpp"

namespace ifmap_v1::relay {

/// The relay's log, which never makes it wait, and its list of the clients that it refuses.
class Logbook {
 public:
  Logbook(const db::Graph& graph, const Options& options) : reporter_{graph, {.on_log = options.on_log}} {}

  void log(LogLevel level, const std::string& message) { reporter_.log(level, "relay: " + message); }

  /// Anyone who reaches the port can cause these, so all are counted and only a few are logged or kept.
  /// `user` is empty unless the relay knows it.
  void refused(const std::string& address, const std::string& why, const std::string& user = {});
  /// It ends the listing of that client as refused.
  void admitted(const std::string& address, const std::string& user);

  void describe(RelayStatus& status) const;

 private:
  client::Reporter reporter_;
  std::uint64_t refusals_ = 0;
  std::vector<RefusedClient> refused_;
  TimePoint silent_until_;
};

}  // namespace ifmap_v1::relay
