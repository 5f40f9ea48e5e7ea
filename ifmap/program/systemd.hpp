#pragma once

#include <chrono>
#include <optional>
#include <string_view>

// systemd's protocol for services. Its library would rule out a static build.
namespace ifmap_v1::cli {

/// Sends lines such as `READY=1`. Returns whether a service manager has asked for them.
bool notify_systemd(std::string_view lines);
/// Within which it wants to hear `WATCHDOG=1` from this process.
std::optional<std::chrono::microseconds> systemd_watchdog_time();

}  // namespace ifmap_v1::cli
