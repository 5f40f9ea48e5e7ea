#pragma once

#include <cstdint>
#include <string>

#include "base/time.hpp"
#include "ifmap/client/reporter.hpp"
#include "ifmap/relay.hpp"

namespace ifmap_v1::relay {

/// The relay's log, which never makes it wait.
class Journal {
 public:
  Journal(const db::Graph& graph, const Options& options) : reporter_{graph, {.on_log = options.on_log}} {}

  void log(LogLevel level, const std::string& message) { reporter_.log(level, "relay: " + message); }

  /// Anyone who reaches the port can cause these, so all are counted and only a few are logged.
  void refused(const std::string& who, const std::string& why) {
    ++refusals_;
    const TimePoint now = Clock::now();
    if (now < silent_until_) return;
    silent_until_ = now + std::chrono::seconds{10};
    log(LogLevel::warning, "refused " + who + ": " + why);
  }

  [[nodiscard]] std::uint64_t refusals() const { return refusals_; }

 private:
  client::Reporter reporter_;
  std::uint64_t refusals_ = 0;
  TimePoint silent_until_;
};

}  // namespace ifmap_v1::relay
