#pragma once

#include <fcntl.h>

namespace ifmap_v1::http {

/// Asio leaves this undone, and a socket that a child process has inherited stays open when we close it.
inline void keep_from_children(int descriptor) { fcntl(descriptor, F_SETFD, FD_CLOEXEC); }

}  // namespace ifmap_v1::http
