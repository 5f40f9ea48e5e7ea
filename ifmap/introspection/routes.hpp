#pragma once

#include <mutex>
#include <optional>

#include "base/http/message.hpp"
#include "base/http/url.hpp"
#include "base/rotating.hpp"
#include "ifmap/introspection.hpp"
#include "ifmap/introspection/readiness.hpp"
#include "ifmap/introspection/recent_changes.hpp"

namespace ifmap_v1::introspection {

/// Who can reach the port, and listen in.
enum class Exposure : std::uint8_t {
  no_port,
  plain_on_loopback,
  tls_on_loopback,
  plain_on_a_network,
  tls_on_a_network
};

/// Who has sent a request: anyone who can reach the port, or the owner of the socket, who needs no token.
enum class Caller : std::uint8_t { anyone, owner };

/// Answers requests about one client.
class Routes {
 public:
  Routes(Client& client, Options options, Exposure exposure);

  [[nodiscard]] http::Reply answer(const http::Request& request, Caller caller = Caller::anyone) const;
  /// As in Server.
  [[nodiscard]] std::string limitation() const;

 private:
  void check_that_tokens_differ() const;
  void check_read_token(const http::Request& request) const;
  void check_release_token(const http::Request& request) const;
  [[nodiscard]] http::Reply route(const http::Request& request, Caller caller) const;
  /// Health and metrics, which need no token. Nothing for any other path.
  [[nodiscard]] std::optional<http::Reply> read_health(const std::string& path) const;
  [[nodiscard]] boost::json::object read(const http::Target& target) const;
  [[nodiscard]] boost::json::object status(Caller caller) const;
  /// The list begins at the first call.
  const RecentChanges& recent_changes() const;
  [[nodiscard]] http::Reply command(const std::string& path, const http::Request& request,
                                    Caller caller) const;

  Client* client_;
  Options options_;
  Exposure exposure_;
  Secrets secrets_;
  Rotating<std::string> read_token_;
  Rotating<std::string> release_token_;
  boost::json::object process_;  ///< By its id, the page knows that it is talking to another.
  Readiness readiness_;
  mutable std::mutex recent_changes_mutex_;
  mutable std::optional<RecentChanges> recent_changes_;
};

/// Whether the answer takes time in proportion to the graph.
bool may_take_long(const http::Request& request);

/// Without the blanks around it. Throws std::invalid_argument if it could not travel in a header.
std::string checked_token(const std::string& given);

}  // namespace ifmap_v1::introspection
