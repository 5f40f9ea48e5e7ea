#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <iosfwd>
#include <memory>
#include <string>

#include "ifmap/client.hpp"
#include "ifmap/relay_status.hpp"

namespace ifmap_v1::introspection {

struct Options {
  /// `ADDRESS:PORT` or `localhost:PORT`. Port 0 lets the kernel pick. Whoever reaches it can read the graph.
  std::string listen = "127.0.0.1:0";
  /// The secret that a release needs. Without one, nothing can be changed from outside.
  std::string release_token = {};
  /// If a relay serves the client's graph, a call of its status().
  std::function<RelayStatus()> relay = {};
};

/// Serves a client's status, metrics and graph over plain HTTP, on threads of its own. docs/introspection.md
/// lists the routes.
class Server {
 public:
  /// Throws std::invalid_argument if it cannot listen there. The client must outlive it.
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
  std::string url;  ///< `http://HOST:PORT`, or only `HOST:PORT`.
  std::chrono::milliseconds timeout = std::chrono::seconds{30};

  [[nodiscard]] Result<std::string> status_json() const;
  /// For people.
  [[nodiscard]] Result<std::string> status_text() const;
  /// Writes a line for each item that the session with `server` would delete; by default, the leading one.
  Result<> write_deletes(std::ostream& out, const std::string& server = {}) const;
  /// As Client::release().
  [[nodiscard]] Result<> release(const std::string& token, const std::string& server, std::size_t deletes,
                                 const std::string& hold = {}) const;
};

}  // namespace ifmap_v1::introspection
