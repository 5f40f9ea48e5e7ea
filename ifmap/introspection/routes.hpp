#pragma once

#include "base/http/message.hpp"
#include "base/http/url.hpp"
#include "ifmap/introspection.hpp"
#include "ifmap/introspection/readiness.hpp"

namespace ifmap_v1::introspection {

/// Answers requests about one client.
class Routes {
 public:
  Routes(Client& client, Options options, bool is_on_loopback);

  [[nodiscard]] http::Reply answer(const http::Request& request) const;

 private:
  [[nodiscard]] http::Reply route(const http::Request& request) const;
  [[nodiscard]] http::Reply read(const http::Target& target) const;
  [[nodiscard]] http::Reply release(const http::Request& request) const;

  Client* client_;
  Options options_;
  bool is_on_loopback_;
  Readiness readiness_;
};

/// Whether the answer takes time in proportion to the graph.
bool may_take_long(const http::Request& request);

/// Throws std::invalid_argument if a token could not travel in a header.
void check_token(const std::string& token);

}  // namespace ifmap_v1::introspection
