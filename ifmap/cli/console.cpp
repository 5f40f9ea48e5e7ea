#include "ifmap/cli/console.hpp"

#include <cerrno>
#include <fstream>
#include <iostream>
#include <system_error>

namespace ifmap::cli {

void log(LogLevel level, std::string_view message) {
  std::string line = "ifmap: ";
  if (level == LogLevel::warning) line += "warning: ";
  if (level == LogLevel::error) line += "error: ";
  std::cerr << line.append(message).append("\n");
}

void flush_output() {
  if (!std::cout.flush()) throw std::system_error{errno, std::generic_category(), "cannot write the output"};
}

std::vector<std::string> read_lines(const std::filesystem::path& file) {
  std::ifstream in{file};
  std::vector<std::string> lines;
  for (std::string line; std::getline(in, line);) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (lines.empty() && line.starts_with(byte_order_mark)) line.erase(0, byte_order_mark.size());
    if (line.find('\0') != std::string::npos)
      throw std::invalid_argument{file.string() + " is not UTF-8 text"};
    if (line.ends_with('\r')) line.pop_back();
    lines.push_back(std::move(line));
  }
  if (!in.eof())
    throw std::invalid_argument{"cannot read " + file.string() + ": " +
                                std::generic_category().message(errno)};
  return lines;
}

std::string read_secret(const std::filesystem::path& file) {
  const std::vector<std::string> lines = read_lines(file);
  if (lines.empty() || lines.front().empty())
    throw std::invalid_argument{"the first line of " + file.string() + " is empty"};
  return lines.front();
}

}  // namespace ifmap::cli
