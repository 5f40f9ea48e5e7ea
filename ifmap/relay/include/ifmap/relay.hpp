#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "ifmap/client.hpp"
#include "ifmap/relay_status.hpp"

namespace ifmap_v1::relay {

/// The files are read again within a second of a change. While one is unusable, its last good contents stay.
struct Options {
  /// `ADDRESS:PORT` or `localhost:PORT`. Port 0 lets the kernel pick.
  std::string listen = "127.0.0.1:0";
  /// PEM files. `key` defaults to the file of `cert`. Without them it makes a certificate of its own.
  std::filesystem::path cert = {};
  std::filesystem::path key = {};

  // How clients log in. With both files they need both a password and a certificate.
  std::filesystem::path users = {};      ///< Lines of `USER:PASSWORD`.
  std::filesystem::path client_ca = {};  ///< The authorities of their certificates, in PEM.
  bool no_login = false;                 ///< In place of both, and only on loopback.

  /// Serve the graph of the client's cache before a server has confirmed it, unless that cache may have
  /// fallen behind. A subscriber that has a newer graph from elsewhere may then delete valid items.
  bool serve_cache = false;

  std::size_t max_connections = 900;  ///< Or fewer, if the process would be left with too few descriptors.
  std::size_t max_sessions = 400;
  std::size_t max_request_size = std::size_t{64} << 10U;
  /// Ends a session that neither polls nor asks, a connection without one, and a reply that is not read.
  std::chrono::milliseconds idle_timeout = std::chrono::seconds{180};

  /// It runs on the graph's delivery thread.
  std::function<void(LogLevel, std::string_view)> on_log = {};

  /// Takes TLS 1.0 and 1.1 on any address. On loopback it always does, since most releases of
  /// contrail-control speak nothing newer.
  bool old_tls = false;
};

/// A read-only IF-MAP server over a client's confirmed graph, for programs that cannot link the library. It
/// runs on threads of its own, and its members may be called from any other. docs/relay.md has its rules.
class Server {
 public:
  /// Throws std::invalid_argument for bad options or files, or if it cannot listen there. The client must
  /// outlive it, and may be started before or after.
  Server(Client& client, const Options& options);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  [[nodiscard]] std::string url() const;
  [[nodiscard]] RelayStatus status() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ifmap_v1::relay
