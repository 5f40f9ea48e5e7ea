#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "ifmap/options.hpp"

namespace ifmap::cli {

/// One line on standard error.
void log(LogLevel level, std::string_view message);

/// Throws if anything written to standard output has been lost, as on a full disk.
void flush_output();

/// The lines of a small text file, however its editor ended them.
std::vector<std::string> read_lines(const std::filesystem::path& file);
/// Its first line.
std::string read_secret(const std::filesystem::path& file);

}  // namespace ifmap::cli
