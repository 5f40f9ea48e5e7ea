#pragma once

#include <filesystem>

#include <sys/socket.h>

#include "base/http/descriptor.hpp"

// Stream sockets with a path. No function waits, and each throws std::system_error if it fails.
namespace ifmap_v1::http {

/// The file has mode 0600 from the moment that it exists.
Descriptor listen_at(const std::filesystem::path& path);
Descriptor connect_to(const std::filesystem::path& path);

/// False for a socket whose process has ended, and for any other file. A process that is only stopped counts.
bool has_listener(const std::filesystem::path& path);
/// The process that listens at the other end, as the kernel knows it.
ucred listener_of(const Descriptor& connected);

}  // namespace ifmap_v1::http
