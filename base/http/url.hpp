#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace ifmap_v1::http {

struct Url {
  bool tls = true;
  std::string host;  ///< A name or an address, without brackets.
  std::uint16_t port = 0;
  std::string path = "/";

  /// "host:port", with brackets around an IPv6 address.
  [[nodiscard]] std::string authority() const;
  [[nodiscard]] std::string to_string() const;
};

/// A place to listen on or to dial.
struct HostAndPort {
  std::string host;
  std::uint16_t port = 0;

  /// Reads `HOST:PORT` as in a URL, so an IPv6 address has brackets.
  static std::optional<HostAndPort> parse(std::string_view text);
};

/// What a request asks for: `/path?name=value`.
struct Target {
  std::string path;
  std::map<std::string, std::string, std::less<>> query = {};

  /// Throws std::invalid_argument.
  static Target parse(std::string_view text);
  [[nodiscard]] std::string to_string() const;
};

/// Whether the value of a Host header is an address or `localhost`, which no one else's DNS can stand behind.
bool needs_no_dns(std::string_view host_header);

/// Both throw std::invalid_argument with the cause. The message never repeats a password in the URL.
Url parse_url(std::string_view text);
Url parse_https_url(std::string_view text);

}  // namespace ifmap_v1::http
