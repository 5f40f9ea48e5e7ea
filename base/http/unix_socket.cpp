#include "base/http/unix_socket.hpp"

#include <cerrno>
#include <system_error>

#include <sys/stat.h>
#include <sys/un.h>

namespace ifmap_v1::http {
namespace {

[[noreturn]] void throw_errno(const char* what) {
  throw std::system_error{errno, std::generic_category(), what};
}

Descriptor new_unix_socket() {
  Descriptor made{socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
  if (made.number() < 0) throw_errno("cannot make a socket");
  return made;
}

/// `call` is bind() or connect(). If it fails, errno says why.
bool succeeds_at(decltype(connect) call, const Descriptor& socket, const std::filesystem::path& path) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  if (path.native().size() >= sizeof address.sun_path) {
    throw std::system_error{std::make_error_code(std::errc::filename_too_long),
                            "a socket's path may have 107 bytes"};
  }
  path.native().copy(address.sun_path, sizeof address.sun_path);
  return call(socket.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

}  // namespace

Descriptor listen_at(const std::filesystem::path& path) {
  Descriptor socket = new_unix_socket();
  // Linux gives the file the mode of the socket.
  if (fchmod(socket.number(), S_IRUSR | S_IWUSR) != 0 || !succeeds_at(bind, socket, path) ||
      listen(socket.number(), SOMAXCONN) != 0)
    throw_errno("cannot listen");
  return socket;
}

Descriptor connect_to(const std::filesystem::path& path) {
  Descriptor socket = new_unix_socket();
  if (!succeeds_at(connect, socket, path)) throw_errno("cannot connect");
  return socket;
}

bool has_listener(const std::filesystem::path& path) {
  const Descriptor socket = new_unix_socket();
  return succeeds_at(connect, socket, path) || errno == EAGAIN;  // Its queue is full.
}

ucred listener_of(const Descriptor& connected) {
  ucred listener{};
  socklen_t size = sizeof listener;
  if (getsockopt(connected.number(), SOL_SOCKET, SO_PEERCRED, &listener, &size) != 0)
    throw_errno("cannot tell who listens");
  return listener;
}

}  // namespace ifmap_v1::http
