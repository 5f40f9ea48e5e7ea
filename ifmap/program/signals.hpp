#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <string>

namespace ifmap_v1::cli {

/// For a command that is of no use unless it finishes. SIGINT or SIGTERM requests a stop, and a moment later
/// ends the process by that signal, as a shell expects. Call it before any thread is started.
std::stop_token watch_for_interruption();
/// Cuts that moment short.
void die_if_interrupted();

/// What a program does while it waits for its end.
struct Duties {
  /// The wait also ends when the reader of standard output has gone. A server must outlive its log's reader.
  bool needs_a_reader = false;
  /// Gets the lines of standard input.
  std::function<void(const std::string&)> on_line = {};
  /// Without it, SIGHUP does what it does to any program.
  std::function<void()> on_hangup = {};
  /// Runs at once, and then at least once in each interval.
  std::function<void()> on_tick = {};
  std::chrono::milliseconds tick_interval{};
};

/// Turns SIGINT and SIGTERM into an orderly end, which a log that no one reads cannot hold up. Make it before
/// any thread is started.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  /// Returns at a signal, after which a second one ends the process at once.
  void wait(const Duties& duties) const;

  /// Ends the wait, from any thread.
  void interrupt() const;

 private:
  /// Returns whether any of them asks for the end.
  [[nodiscard]] bool take_signals(const Duties& duties) const;

  int descriptor_;
  int interruption_;
};

}  // namespace ifmap_v1::cli
