#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/http/message.hpp"
#include "base/http/trust.hpp"
#include "base/time.hpp"
#include "ifmap/limits.hpp"

namespace ifmap_v1::session {

/// What it takes to talk to any of a client's servers.
struct Access {
  /// Throws std::invalid_argument if these could never work.
  Access(http::Credentials login, const Tls& tls, const Limits& given_limits, Duration timeout,
         const std::filesystem::path& password_file = {});

  /// The same with another login in place of any file, and perhaps other TLS settings. It throws as the
  /// constructor does.
  [[nodiscard]] Access with(http::Credentials login, const std::optional<Tls>& tls) const;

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
