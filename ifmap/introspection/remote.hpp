#pragma once

#include <chrono>
#include <cstddef>
#include <iosfwd>
#include <optional>
#include <string>

#include "ifmap/result.hpp"
#include "ifmap/tls.hpp"

namespace ifmap_v1::introspection {

/// The other end: what `ifmap status`, `release` and `move` ask of a Server. Calls block, and throw
/// std::invalid_argument for a bad URL.
struct Remote {
  /// `http://` or `https://HOST:PORT`, or the path of a socket. A bare `HOST:PORT` is https if `tls` is
  /// given.
  std::string url;
  std::chrono::milliseconds timeout = std::chrono::seconds{30};
  std::string read_token = {};
  Tls tls = {};

  /// A socket needs no token.
  [[nodiscard]] bool is_socket() const;

  [[nodiscard]] Result<std::string> status_json() const;
  /// For people.
  [[nodiscard]] Result<std::string> status_text() const;
  /// Writes a line for each item that the session with `server` would delete; by default, the leading one.
  Result<> write_deletes(std::ostream& out, const std::string& server = {}) const;
  /// Writes the recent changes, oldest first: those of the last `period`, or all that the client has kept.
  Result<> write_changes(std::ostream& out, std::optional<std::chrono::milliseconds> period = {},
                         bool as_json = false) const;
  /// A line that says all is well, if the client is synced and its feeds are healthy. If they are not, an
  /// error with Cause::not_confirmed says why.
  [[nodiscard]] Result<std::string> check() const;
  /// As Client::release().
  [[nodiscard]] Result<> release(const std::string& token, const std::string& server, std::size_t deletes,
                                 const std::string& hold = {}) const;
  /// As Client::move_to(). It takes the token for releases.
  [[nodiscard]] Result<> move_to(const std::string& token, const std::string& server) const;
};

}  // namespace ifmap_v1::introspection
