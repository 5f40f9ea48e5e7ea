#include "ifmap/program/console.hpp"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <sstream>
#include <system_error>

#include "base/text_file.hpp"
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

void log(LogLevel level, std::string_view message) {
  if (level < least_logged()) return;
  std::string line = std::string{program_name()} + ": ";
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

std::vector<std::string> read_lines(const std::filesystem::path& file) {
  // To the reader "-" is standard input, which the mock takes its commands from.
  const Result<std::string> text = read_small_text(file == "-" ? "./-" : file);
  if (!text) throw std::invalid_argument{"cannot read " + file.string() + ": " + text.error().message};
  std::istringstream in{text.value()};
  std::vector<std::string> lines;
  for (std::string line; std::getline(in, line);) lines.push_back(std::move(line));
  return lines;
}

std::string read_secret(const std::filesystem::path& file) {
  const std::vector<std::string> lines = read_lines(file);
  if (lines.empty() || lines.front().empty())
    throw std::invalid_argument{"the first line of " + file.string() + " is empty"};
  return lines.front();
}

}  // namespace ifmap_v1::cli
