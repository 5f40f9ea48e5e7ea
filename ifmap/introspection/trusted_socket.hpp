#pragma once

#include <filesystem>

#include "base/http/descriptor.hpp"

namespace ifmap_v1::introspection {

/// Connects to a socket that no other unprivileged user can have planted. Only one user may be able to write
/// to its directory, and that user must be the one who listens: we, root, or a service in the runtime
/// directory that root has given it. Throws std::runtime_error.
http::Descriptor connect_if_trusted(const std::filesystem::path& socket);

}  // namespace ifmap_v1::introspection
