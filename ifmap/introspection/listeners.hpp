#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "base/http/server.hpp"
#include "ifmap/introspection/owner_socket.hpp"
#include "ifmap/introspection/routes.hpp"

namespace ifmap_v1::introspection {

/// Serves one client's routes on a port, on a socket, or on both.
///
/// Searches have a thread to themselves, from the first one on. Or one would delay /healthz, and a supervisor
/// might end the process.
class Listeners {
 public:
  /// An empty `options.listen` is no port, and `socket` may be null. Throws as Server does.
  Listeners(Client& client, const Options& options, std::unique_ptr<OwnerSocket> socket);
  Listeners(const Listeners&) = delete;
  Listeners& operator=(const Listeners&) = delete;
  ~Listeners();

  /// That of the port, if there is one.
  [[nodiscard]] std::string url() const { return on_port_.value().url().to_string(); }
  [[nodiscard]] std::string limitation() const { return routes_.limitation(); }

 private:
  http::ServerOptions answering(Caller caller, http::ServerOptions options);
  void queue_search(const std::shared_ptr<http::Peer>& peer, const http::Request& request, Caller caller);

  std::unique_ptr<OwnerSocket> socket_;
  Routes routes_;
  std::atomic<bool> is_ending_ = false;
  http::Loop loop_;
  http::Loop searches_;
  std::optional<http::Server> on_port_;
  std::optional<http::Server> on_socket_;
  std::optional<http::LoopThread> search_thread_;
  std::optional<http::LoopThread> thread_;
};

}  // namespace ifmap_v1::introspection
