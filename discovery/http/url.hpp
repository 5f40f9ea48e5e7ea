#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ifmap/namespace.hpp"

namespace ifmap::http {

struct Url {
  bool tls = true;
  std::string host;  ///< A name or an address, without brackets.
  std::uint16_t port = 0;
  std::string path = "/";

  /// "host:port", with brackets around an IPv6 address.
  [[nodiscard]] std::string authority() const;
  [[nodiscard]] std::string to_string() const;
};

/// Both throw std::invalid_argument with the cause. The message never repeats a password in the URL.
Url parse_url(std::string_view text);
Url parse_https_url(std::string_view text);

}  // namespace ifmap::http
