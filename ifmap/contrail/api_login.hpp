#pragma once

#include <filesystem>
#include <optional>
#include <stop_token>

#include "base/http/message.hpp"
#include "ifmap/contrail/keystone.hpp"

namespace ifmap_v1::contrail {

/// How we prove to Contrail's API who we are.
class ApiLogin {
 public:
  /// Throws std::invalid_argument.
  explicit ApiLogin(const ContrailApiOptions& options);

  [[nodiscard]] const http::Headers& headers() const { return headers_; }

  // These throw Exception.
  /// Another program may have put a new token into the file.
  void read_token_file();
  /// For when the API has refused the login, as it does once a token has expired. Returns whether there is a
  /// new one to try.
  bool renew(const std::stop_token& stop);

 private:
  std::filesystem::path token_file_;
  std::optional<Keystone> keystone_;
  http::Headers headers_;
};

}  // namespace ifmap_v1::contrail
