#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "ifmap/result.hpp"

namespace ifmap_v1 {

/// Hands over the text of a file, or of standard input for "-", as UTF-8 without a byte-order mark. It stops
/// when `on_block` returns false. The first block is not empty.
Result<> read_text(const std::filesystem::path& path, const std::function<bool(std::string_view)>& on_block);

/// The same for settings and secrets: all of a file of up to 1 MiB, with every line end as "\n".
Result<std::string> read_small_text(const std::filesystem::path& path);

/// The same for a file that an option names, where "-" is only a name. Throws std::invalid_argument.
std::string read_settings(const std::filesystem::path& path);

}  // namespace ifmap_v1
