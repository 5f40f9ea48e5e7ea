#pragma once

#include <optional>
#include <stop_token>

#include "base/http/message.hpp"
#include "base/rotating.hpp"
#include "ifmap/contrail/keystone.hpp"

namespace ifmap_v1::contrail {

/// How we prove to Contrail's API who we are.
class ApiLogin {
 public:
  /// Throws std::invalid_argument.
  explicit ApiLogin(const ContrailApiOptions& options);

  /// None if the login must not go there.
  [[nodiscard]] http::Headers headers_for(const http::Url& api) const;

  /// Another program may have put a new token or password into the file.
  void read_file_again();
  /// For when the API has refused the login, as it does once a token has expired. Returns whether there is a
  /// new one to try. Throws Exception.
  bool renew(const http::Url& api, const std::stop_token& stop);

 private:
  Rotating<http::Headers> fixed_login_;  ///< Empty with Keystone, or with no login.
  std::optional<Keystone> keystone_;
  bool needs_tls_ = false;  ///< Keystone has TLS, and the token must be as well protected as the password.
  http::Headers headers_;
};

}  // namespace ifmap_v1::contrail
