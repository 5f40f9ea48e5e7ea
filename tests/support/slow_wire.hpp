#pragma once

#include <array>
#include <string>
#include <thread>
#include <utility>

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "tests/support/observed.hpp"

namespace ifmap_v1::test {

/// Carries one TCP connection at a time from loopback to a Unix socket, and can hold an OVSDB write back on
/// the way.
class SlowWire {
 public:
  struct Traffic {
    bool holds_writes = false;
    std::string held;
    std::size_t writes = 0;  ///< That the client has sent.
    std::string replies;     ///< Since a held write was let go.
  };

  explicit SlowWire(const std::string& target) {
    target.copy(target_.sun_path, sizeof target_.sun_path - 1);
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(listener_, generic, size) != 0 || listen(listener_, 4) != 0)
      throw std::runtime_error{"cannot listen"};
    getsockname(listener_, generic, &size);
    port_ = ntohs(address.sin_port);
    thread_ = std::jthread{std::bind_front(&SlowWire::run, this)};
  }
  SlowWire(const SlowWire&) = delete;
  SlowWire& operator=(const SlowWire&) = delete;
  ~SlowWire() {
    thread_ = {};
    close(listener_);
  }

  [[nodiscard]] std::string address() const { return "tcp:127.0.0.1:" + std::to_string(port_); }

  Observed<Traffic> traffic;

 private:
  void run(const std::stop_token& stop) {
    for (pollfd waiting{listener_, POLLIN, 0}; !stop.stop_requested();) {
      if (poll(&waiting, 1, 10) <= 0) continue;
      const int client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
      const int server = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
      for (bool is_open = connect(server, reinterpret_cast<sockaddr*>(&target_), sizeof target_) == 0;
           is_open && !stop.stop_requested();)
        is_open = carry(client, server);
      close(client);
      close(server);
    }
  }

  bool carry(int client, int server) {
    std::array<pollfd, 2> ends{{{client, POLLIN, 0}, {server, POLLIN, 0}}};
    poll(ends.data(), ends.size(), 10);
    std::string request;
    std::string reply;
    if ((ends[0].revents != 0 && !receive(client, request)) ||
        (ends[1].revents != 0 && !receive(server, reply)))
      return false;
    traffic.change([&](Traffic& now) {
      const bool is_write = request.find(R"("op":"wait")") != std::string::npos;
      now.writes += is_write ? 1 : 0;
      now.replies += reply;
      if (now.holds_writes && (is_write || !now.held.empty())) now.held += std::exchange(request, {});
      if (now.holds_writes || now.held.empty()) return;
      request.insert(0, std::exchange(now.held, {}));
      now.replies.clear();
    });
    send(server, request.data(), request.size(), MSG_NOSIGNAL);
    send(client, reply.data(), reply.size(), MSG_NOSIGNAL);
    return true;
  }

  static bool receive(int from, std::string& bytes) {
    bytes.resize(65'536);
    bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(recv(from, bytes.data(), bytes.size(), 0), 0)));
    return !bytes.empty();
  }

  sockaddr_un target_{.sun_family = AF_UNIX};
  int listener_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::uint16_t port_ = 0;
  std::jthread thread_;
};

}  // namespace ifmap_v1::test
