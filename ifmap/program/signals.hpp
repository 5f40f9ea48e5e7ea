#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include <signal.h>  // NOLINT(*-deprecated-headers): sigset_t is POSIX, not C++

namespace ifmap_v1::cli {

/// For a command that is of no use unless it finishes. SIGINT or SIGTERM requests a stop, and a moment later
/// ends the process by that signal, as a shell expects. Call it before any thread is started.
std::stop_token watch_for_interruption();
/// Cuts that moment short.
void die_if_interrupted();

/// Turns SIGINT and SIGTERM into an orderly end. Make it before any thread is started.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  /// Returns at a signal, after which a second one ends the process at once. Meanwhile `on_line` gets the
  /// lines of standard input. Without it, the wait also ends when the reader of standard output has gone.
  void wait(const std::function<void(const std::string&)>& on_line = {}) const;

  /// For a server, which must not end because a log has lost its reader.
  void wait_even_without_a_reader() const;

  /// Ends the wait, from any thread.
  void interrupt() const;

 private:
  void wait_for(int output_descriptor, const std::function<void(const std::string&)>& on_line) const;

  sigset_t signals_{};
  int descriptor_;
  int interruption_;
};

}  // namespace ifmap_v1::cli
