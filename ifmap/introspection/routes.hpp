#pragma once

#include "base/http/message.hpp"
#include "base/http/url.hpp"
#include "base/rotating.hpp"
#include "ifmap/introspection.hpp"
#include "ifmap/introspection/readiness.hpp"
#include "ifmap/introspection/recent_changes.hpp"

namespace ifmap_v1::introspection {

/// Answers requests about one client.
class Routes {
 public:
  /// With `checks_host`, a request for a host name is refused.
  Routes(Client& client, Options options, bool checks_host);

  [[nodiscard]] http::Reply answer(const http::Request& request) const;

 private:
  void check_that_tokens_differ() const;
  [[nodiscard]] http::Reply route(const http::Request& request) const;
  /// Health, metrics and the page's files, which need no token. Nothing for any other path.
  [[nodiscard]] std::optional<http::Reply> read_openly(const std::string& path) const;
  [[nodiscard]] boost::json::object read(const http::Target& target) const;
  [[nodiscard]] boost::json::object status() const;
  [[nodiscard]] http::Reply release(const http::Request& request) const;

  Client* client_;
  Options options_;
  bool checks_host_;
  Secrets secrets_;
  Rotating<std::string> read_token_;
  Rotating<std::string> release_token_;
  boost::json::object process_;  ///< By its id, the page knows that it is talking to another.
  Readiness readiness_;
  RecentChanges recent_changes_;
};

/// Whether the answer takes time in proportion to the graph.
bool may_take_long(const http::Request& request);

/// Without the blanks around it. Throws std::invalid_argument if it could not travel in a header.
std::string checked_token(const std::string& given);

}  // namespace ifmap_v1::introspection
