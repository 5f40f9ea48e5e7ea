#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "ifmap/client.hpp"
#include "ifmap/program/signals.hpp"

namespace ifmap_v1::cli {

/// Whether a program ends when the reader of its standard output has gone.
enum class Reader : std::uint8_t { needed, not_needed };

/// The life of a program that keeps running, from when it has started until it is told to stop. It takes up
/// rotated files, at once on SIGHUP, and keeps systemd informed.
///
/// `condition` gives a line for `systemctl status`. It must block while a thread that matters is stuck, since
/// the watchdog hears from us only after it has returned.
void keep_running(const StopSignals& signals, Reader reader,
                  const std::function<std::string()>& condition = {});

/// A `condition` for a program around a client.
std::string condition_of(const Client& client);

}  // namespace ifmap_v1::cli
