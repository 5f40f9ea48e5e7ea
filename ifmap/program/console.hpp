#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "ifmap/snapshot.hpp"

namespace ifmap_v1::cli {

enum class Exit : std::uint8_t { done = 0, different = 1, bad_input = 2, no_server = 3 };

/// The whole of main(): turns what `work` throws into a line and an exit status.
int run_program(std::string_view name, const std::function<Exit()>& work);

/// run_program() sets it.
std::string_view& program_name();
/// Set it before any thread is started.
LogLevel& least_logged();
/// Whether lines begin with the time. Set it before any thread is started.
bool& logs_time();
/// Whether lines are dropped while standard error is not being read. A program that keeps running must not
/// stop working for its log. Set it before any thread is started.
bool& may_drop_lines();
/// One line on standard error.
void log(LogLevel level, std::string_view message);
void log_warnings(const Snapshot& snapshot);

/// Throws if anything written to standard output has been lost, as on a full disk. A reader that has seen
/// enough, such as `head`, is no failure.
void flush_output();

/// Fills the two options that give a secret. The file is passed on, to be read again, unless it is a pipe
/// such as `<(pass show ifmap)`: several sessions may need the secret, and a pipe can be read only once.
void take_secret_from(const std::filesystem::path& given, std::string& secret, std::filesystem::path& file);

}  // namespace ifmap_v1::cli
