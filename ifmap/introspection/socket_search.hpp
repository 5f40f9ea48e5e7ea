#pragma once

#include <filesystem>

#include "ifmap/result.hpp"

namespace ifmap_v1::introspection {

/// The socket of the one running daemon that this user can ask. If there is none, the error has
/// Cause::unreachable. If there are several, it has Cause::bad_input, and lists them.
Result<std::filesystem::path> find_the_only_socket();

}  // namespace ifmap_v1::introspection
