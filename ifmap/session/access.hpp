#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/http/message.hpp"
#include "base/http/trust.hpp"
#include "base/login.hpp"
#include "base/time.hpp"
#include "ifmap/limits.hpp"

namespace ifmap_v1::session {

/// What it takes to talk to any of a client's servers.
struct Access {
  /// A login for replace_login(). Its constructor throws as that of an Access does.
  struct NewLogin {
    NewLogin(http::Credentials given, const std::optional<Tls>& tls);

    http::Credentials credentials;
    std::optional<http::Trust> trust;  ///< Nothing keeps the present one.
  };

  /// Throws std::invalid_argument if these could never work.
  Access(const Login& login, const Limits& given_limits, Duration timeout);

  /// It ends the use of any password file.
  void replace_login(const NewLogin& login);

  /// Call it before each new session. It takes up a new password, and returns what is worth logging.
  [[nodiscard]] std::vector<FileNews> read_files_again();

  /// A server may quote our request in its error, so its words pass through here before anyone sees them.
  [[nodiscard]] std::string without_secrets(std::string text) const;

  Rotating<std::string> password;
  http::Credentials credentials;  ///< With the password as of the last read_files_again().
  http::Trust trust;
  Limits limits;
  Duration stall_limit;
  /// No two are alike, so a relay can tell that the client which feeds it has come to it.
  std::string user_agent;
};

}  // namespace ifmap_v1::session
