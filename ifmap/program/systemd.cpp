#include "ifmap/program/systemd.hpp"

#include <cstddef>
#include <string>

#include <sys/socket.h>
#include <sys/un.h>

#include "base/environment.hpp"
#include "base/http/descriptor.hpp"
#include "base/number.hpp"

namespace ifmap_v1::cli {

bool notify_systemd(std::string_view lines) {
  std::string path = environment_variable("NOTIFY_SOCKET").value_or("");
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof address.sun_path) return false;
  if (path.front() == '@') path.front() = '\0';  // The abstract namespace.
  path.copy(std::data(address.sun_path), path.size());
  const http::Descriptor sender{socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
  sendto(sender.number(), lines.data(), lines.size(), MSG_NOSIGNAL,
         reinterpret_cast<const sockaddr*>(&address),
         static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + path.size()));
  return true;
}

std::optional<std::chrono::microseconds> systemd_watchdog_time() {
  const std::string own_id = std::to_string(getpid());
  if (environment_variable("WATCHDOG_PID").value_or(own_id) != own_id) return std::nullopt;
  const auto time = number_in<std::int64_t>(environment_variable("WATCHDOG_USEC").value_or(""));
  return time > 0 ? std::optional{std::chrono::microseconds{*time}} : std::nullopt;
}

}  // namespace ifmap_v1::cli
