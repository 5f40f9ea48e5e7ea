#include "discovery/http/url.hpp"

#include <charconv>
#include <stdexcept>

#include <boost/url/parse.hpp>

namespace ifmap::http {
namespace {

[[noreturn]] void refuse(std::string_view text, std::string_view cause) {
  throw std::invalid_argument{"bad URL '" + std::string{text} + "': " + std::string{cause}};
}

}  // namespace

std::string Url::authority() const {
  const bool is_ipv6 = host.find(':') != std::string::npos;
  return (is_ipv6 ? "[" + host + "]" : host) + ":" + std::to_string(port);
}

std::string Url::to_string() const {
  return (tls ? "https://" : "http://") + authority() + (path == "/" ? "" : path);
}

Url parse_url(std::string_view text) {
  if (text.find('@') != std::string_view::npos) {
    throw std::invalid_argument{"bad URL: give the user and the password separately, not in the URL"};
  }
  const auto parsed = boost::urls::parse_absolute_uri(text);
  using boost::urls::scheme;
  if (!parsed || (parsed->scheme_id() != scheme::https && parsed->scheme_id() != scheme::http) ||
      parsed->encoded_host().empty()) {
    refuse(text, "expected https://HOST:PORT");
  }
  Url url{.tls = parsed->scheme_id() == scheme::https, .host = parsed->host_address()};
  url.port = url.tls ? 443 : 80;
  if (parsed->has_port()) {
    // Boost 1.81's port_number() lets some numbers that are too large wrap around.
    const std::string_view digits = parsed->port();
    if (std::from_chars(digits.begin(), digits.end(), url.port).ec != std::errc{} || url.port == 0) {
      refuse(text, "the port must be a number from 1 to 65535");
    }
  }
  if (!parsed->encoded_path().empty()) url.path = std::string{parsed->encoded_target()};
  return url;
}

Url parse_https_url(std::string_view text) {
  Url url = parse_url(text);
  if (!url.tls) refuse(text, "it must start with https://");
  return url;
}

}  // namespace ifmap::http
