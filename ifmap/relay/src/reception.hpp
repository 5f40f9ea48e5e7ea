#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "ifmap/relay/src/service.hpp"
#include "ifmap/relay/src/users.hpp"
#include "ifmap/relay/src/watched_files.hpp"

namespace ifmap_v1::relay {

/// What stands between the network and the service: TLS, logins, and the limits on connections.
class Reception {
 public:
  /// Throws std::invalid_argument for bad options or files.
  Reception(http::Loop& loop, const Options& options, Service& service, Journal& journal);

  /// Requests of the client with this User-Agent are refused.
  void keep_out(const std::string& own_client) { own_client_ = own_client; }
  /// Closes the connections that have been idle for too long, and takes up files that have changed.
  void sweep(TimePoint now);
  /// Closes every connection.
  void start_afresh();

  [[nodiscard]] std::string url() const { return http_.url().to_string(); }
  void describe(RelayStatus& status) const;

 private:
  using Callers = std::map<const http::Peer*, std::shared_ptr<Caller>>;

  [[nodiscard]] http::ServerOptions server_options();
  void use_tls_files(const WatchedFiles::Texts& texts);
  void use_users_file(const std::string& text);
  void on_opened(const std::shared_ptr<http::Peer>& peer);
  void on_closed(const http::Peer& peer);
  void on_request(Caller& caller, const http::Request& request);

  const Options* options_;
  Service* service_;
  Journal* journal_;
  std::string own_client_;
  http::Identity own_identity_ = http::make_identity("ifmap relay");
  std::string pin_;
  std::optional<Users> users_;
  Callers callers_;
  http::Server http_;
  WatchedFiles tls_files_;
  WatchedFiles users_file_;
};

}  // namespace ifmap_v1::relay
