#include "ifmap/program/console.hpp"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <system_error>

#include "base/secret.hpp"
#include "base/time.hpp"
#include "ifmap/program/signals.hpp"
#include "ifmap/result.hpp"

namespace ifmap_v1::cli {

std::string_view& program_name() {
  static std::string_view name;
  return name;
}

int run_program(std::string_view name, const std::function<Exit()>& work) {
  program_name() = name;
  std::ios::sync_with_stdio(false);
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);  // A limit on file sizes is then an error like a full disk.
  try {
    return static_cast<int>(work());
  } catch (const std::exception& error) {
    die_if_interrupted();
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

void log(LogLevel level, std::string_view message) {
  if (level < least_logged()) return;
  std::string line = logs_time() ? in_utc(std::chrono::system_clock::now()) + " " : "";
  line.append(program_name()).append(": ");
  if (level == LogLevel::warning) line += "warning: ";
  if (level == LogLevel::error) line += "error: ";
  std::ignore =
      std::fputs(line.append(message).append("\n").c_str(), stderr);  // Unlike std::cerr, safe among threads.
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
  if (std::filesystem::is_regular_file(given)) file = given;
}

}  // namespace ifmap_v1::cli
