#include "ifmap/program/console.hpp"

#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <mutex>
#include <system_error>
#include <utility>

#include <poll.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/environment.hpp"
#include "base/secret.hpp"
#include "base/time.hpp"
#include "ifmap/program/shortages.hpp"
#include "ifmap/program/signals.hpp"
#include "ifmap/result.hpp"

namespace ifmap_v1::cli {
namespace {

/// Children inherit the variable even if their output goes elsewhere, so it names the stream that it means.
bool logs_to_the_journal() {
  struct stat ours{};
  return fstat(STDERR_FILENO, &ours) == 0 &&
         environment_variable("JOURNAL_STREAM") ==
             std::to_string(ours.st_dev) + ":" + std::to_string(ours.st_ino);
}

const char* priority_of(LogLevel level) {
  if (level == LogLevel::error) return SD_ERR;
  if (level == LogLevel::warning) return SD_WARNING;
  return level == LogLevel::info ? SD_INFO : SD_DEBUG;
}

std::string line_for(LogLevel level, std::string_view message) {
  static const bool has_priorities = logs_to_the_journal();
  std::string line = has_priorities ? priority_of(level) : "";
  if (logs_time()) line += in_utc(std::chrono::system_clock::now()) + " ";
  line.append(program_name()).append(": ");
  if (level == LogLevel::warning) line += "warning: ";
  if (level == LogLevel::error) line += "error: ";
  return line.append(message).append("\n");
}

/// A line that fits in PIPE_BUF never waits once poll() has found room for it.
void write_or_drop(std::string line) {
  static std::mutex mutex;
  static std::uint64_t dropped = 0;
  const std::lock_guard lock{mutex};
  pollfd log{STDERR_FILENO, POLLOUT, 0};
  const int patience_ms = dropped == 0 ? 500 : 0;
  if (poll(&log, 1, patience_ms) == 0) {
    ++dropped;
    return;
  }
  if (dropped > 0)
    line.insert(0, line_for(LogLevel::warning, "the log was not read, so lines are missing here: " +
                                                   std::to_string(std::exchange(dropped, 0))));
  if (line.size() > PIPE_BUF) line.replace(PIPE_BUF - 1, std::string::npos, "\n");
  std::ignore = std::fputs(line.c_str(), stderr);
}

}  // namespace

std::string_view& program_name() {
  static std::string_view name;
  return name;
}

int run_program(std::string_view name, const std::function<Exit()>& work) {
  program_name() = name;
  std::ios::sync_with_stdio(false);
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);  // A limit on file sizes is then an error like a full disk.
  spare_the_address_space();
  try {
    return static_cast<int>(work());
  } catch (const std::exception& error) {
    die_if_interrupted();
    end_if_it_is_a_shortage(error);
    log(LogLevel::error, error.what());
    const auto* known = dynamic_cast<const Exception*>(&error);
    return static_cast<int>(known == nullptr || known->cause() == Cause::bad_input ? Exit::bad_input
                                                                                   : Exit::no_server);
  }
}

LogLevel& least_logged() {
  static LogLevel least = LogLevel::info;
  return least;
}

bool& logs_time() {
  static bool does = false;
  return does;
}

bool& may_drop_lines() {
  static bool may = false;
  return may;
}

void log(LogLevel level, std::string_view message) {
  if (level < least_logged()) return;
  if (may_drop_lines()) return write_or_drop(line_for(level, message));
  // Unlike std::cerr, this is safe among threads.
  std::ignore = std::fputs(line_for(level, message).c_str(), stderr);
}

void log_warnings(const Snapshot& snapshot) {
  for (const std::string& warning : snapshot.warnings) log(LogLevel::warning, warning);
}

void flush_output() {
  if (!std::cout.flush() && errno != EPIPE)
    throw std::system_error{errno, std::generic_category(), "cannot write the output"};
}

void take_secret_from(const std::filesystem::path& given, std::string& secret, std::filesystem::path& file) {
  secret = read_secret(given);
  if (can_be_read_again(given)) file = given;
}

}  // namespace ifmap_v1::cli
