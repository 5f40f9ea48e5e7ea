#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "ifmap/client.hpp"
#include "ifmap/relay_status.hpp"

namespace ifmap_v1::introspection {

struct Options {
  /// `ADDRESS:PORT` or `localhost:PORT`. Port 0 lets the kernel pick. Off loopback, only health and metrics
  /// are served, unless there are both a read token and a certificate.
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
  /// Why it serves only health and metrics, or an empty text.
  [[nodiscard]] std::string limitation() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ifmap_v1::introspection
