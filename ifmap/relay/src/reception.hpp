#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "ifmap/relay/src/service.hpp"
#include "ifmap/relay/src/users.hpp"

namespace ifmap_v1::relay {

/// What stands between the network and the service: TLS, logins, and the limits on connections.
class Reception {
 public:
  /// Throws std::invalid_argument for bad options or files.
  Reception(http::Loop& loop, const Options& options, Service& service, Logbook& logbook);

  /// Requests of the client with this User-Agent are refused.
  void keep_out(const std::string& own_client) { own_client_ = own_client; }
  /// Closes the connections that have been idle for too long, and takes up files that have changed.
  void sweep(TimePoint now);
  /// Closes every connection.
  void start_afresh() { http_.start_afresh(); }

  [[nodiscard]] std::string url() const { return http_.url().to_string(); }
  void describe(RelayStatus& status) const;

 private:
  using Callers = std::map<const http::Peer*, std::shared_ptr<Caller>>;

  [[nodiscard]] http::ServerOptions server_options();
  void take_up_users();
  void on_opened(const std::shared_ptr<http::Peer>& peer);
  [[nodiscard]] std::string why_it_is_full() const;
  void on_closed(const http::Peer& peer);
  void on_request(Caller& caller, const http::Request& request);

  const Options* options_;
  Service* service_;
  Logbook* logbook_;
  std::string own_client_;
  Rotating<UsersPtr> users_file_;
  UsersPtr users_;  ///< Null without a file of users.
  Callers callers_;
  http::Server http_;
};

}  // namespace ifmap_v1::relay
