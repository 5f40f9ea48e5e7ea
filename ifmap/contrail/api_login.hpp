#pragma once

#include <mutex>
#include <optional>
#include <stop_token>

#include "base/http/message.hpp"
#include "base/rotating.hpp"
#include "ifmap/contrail/keystone.hpp"

namespace ifmap_v1::contrail {

/// How we prove to Contrail's API who we are. Any thread may use it.
class ApiLogin {
 public:
  /// Throws std::invalid_argument.
  explicit ApiLogin(const ContrailApiOptions& options);

  /// They have no secret if the login must not go there.
  [[nodiscard]] http::Headers headers_for(const http::Url& api) const;

  /// Another program may have put a new token or password into the file.
  void read_file_again();
  /// For when the API has refused these headers, as it does once a token has expired. Returns whether there
  /// are new ones to try. Throws Exception.
  bool renew(const http::Url& api, const http::Headers& refused, const std::stop_token& stop);

 private:
  /// Why the login must not go there. Null if it may.
  [[nodiscard]] const char* objection_to(const http::Url& api) const;

  Rotating<http::Headers> fixed_login_;  ///< Empty with Keystone, or with no login.
  bool are_addresses_listed_;
  bool trusts_only_chosen_hosts_;
  bool needs_tls_ = false;  ///< Keystone has TLS, and the token must be as well protected as the password.

  std::mutex asking_keystone_;
  std::optional<Keystone> keystone_;
  mutable std::mutex mutex_;
  http::Headers headers_;
};

}  // namespace ifmap_v1::contrail
