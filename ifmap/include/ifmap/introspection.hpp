#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>

#include "ifmap/client.hpp"
#include "ifmap/relay_status.hpp"
#include "ifmap/tls.hpp"

namespace ifmap_v1::introspection {

struct Options {
  /// `ADDRESS:PORT` or `localhost:PORT`. Port 0 lets the kernel pick.
  std::string listen = "127.0.0.1:0";
  /// The secret that a release needs. Without one, nothing can be changed from outside.
  std::string release_token = {};
  /// If a relay serves the client's graph, a call of its status().
  std::function<RelayStatus()> relay = {};

  /// The secret that everything needs but health, metrics and a release. Without one, whoever reaches the
  /// port can read the graph.
  std::string read_token = {};
  // In place of the two tokens: files whose first line is one. They are read again when they change.
  std::filesystem::path release_token_file = {};
  std::filesystem::path read_token_file = {};
  /// PEM files that turn on TLS, and are read again too. By default the key is in the certificate's file.
  std::filesystem::path cert = {};
  std::filesystem::path key = {};
  /// Serves the passwords and BGP keys in a Contrail graph as they are, and not as `***`.
  bool shows_secrets = false;
};

/// Serves a client's status, metrics, graph and recent changes over HTTP, on threads of its own.
/// docs/introspection.md lists the routes.
class Server {
 public:
  /// Throws std::invalid_argument if it cannot listen there, or cannot use a file. The client must outlive
  /// it.
  Server(Client& client, const Options& options);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  [[nodiscard]] std::string url() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// The other end: what `ifmap status` and `ifmap release` ask of a Server. Calls block, and throw
/// std::invalid_argument for a bad URL.
struct Remote {
  std::string url;  ///< `http://` or `https://HOST:PORT`. A bare `HOST:PORT` is https if `tls` is given.
  std::chrono::milliseconds timeout = std::chrono::seconds{30};
  std::string read_token = {};
  Tls tls = {};

  [[nodiscard]] Result<std::string> status_json() const;
  /// For people.
  [[nodiscard]] Result<std::string> status_text() const;
  /// Writes a line for each item that the session with `server` would delete; by default, the leading one.
  Result<> write_deletes(std::ostream& out, const std::string& server = {}) const;
  /// Writes the recent changes, oldest first: those of the last `period`, or all that the client has kept.
  Result<> write_changes(std::ostream& out, std::optional<std::chrono::milliseconds> period = {},
                         bool as_json = false) const;
  /// A line that says all is well, if the client is synced and its feeds are healthy. If they are not, an
  /// error with Cause::not_confirmed says why.
  [[nodiscard]] Result<std::string> check() const;
  /// As Client::release().
  [[nodiscard]] Result<> release(const std::string& token, const std::string& server, std::size_t deletes,
                                 const std::string& hold = {}) const;
};

}  // namespace ifmap_v1::introspection
