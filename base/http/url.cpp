#include "base/http/url.hpp"

#include <stdexcept>

#include <boost/algorithm/string/replace.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "base/number.hpp"

namespace ifmap_v1::http {
namespace {

[[noreturn]] void refuse(std::string_view text, std::string_view cause) {
  throw std::invalid_argument{"bad URL '" + std::string{text} + "': " + std::string{cause}};
}

/// Boost 1.81's port_number() lets some numbers that are too large wrap around.
std::optional<std::uint16_t> port_of(const boost::urls::authority_view& authority) {
  return number_in<std::uint16_t>(authority.port());
}

}  // namespace

std::string Url::authority() const {
  const bool is_ipv6 = host.find(':') != std::string::npos;
  return (is_ipv6 ? "[" + host + "]" : host) + ":" + std::to_string(port);
}

std::string Url::to_string() const {
  return (tls ? "https://" : "http://") + authority() + (path == "/" ? "" : path);
}

std::optional<HostAndPort> HostAndPort::parse(std::string_view text) {
  const auto parsed = boost::urls::parse_authority(text);
  if (!parsed || parsed->has_userinfo() || parsed->encoded_host().empty()) return std::nullopt;
  const std::optional<std::uint16_t> port = port_of(*parsed);
  if (!port) return std::nullopt;
  return HostAndPort{parsed->host_address(), *port};
}

Target Target::parse(std::string_view text) {
  // Browsers write a space in a query as a plus sign.
  const std::string plain = boost::replace_all_copy(std::string{text}, "+", "%20");
  const auto parsed = boost::urls::parse_origin_form(plain);
  if (!parsed) throw std::invalid_argument{"the request's target is not a path with a query"};
  Target target{parsed->path()};
  for (const boost::urls::param& parameter : parsed->params()) target.query[parameter.key] = parameter.value;
  return target;
}

std::string Target::to_string() const {
  std::string text = path;
  for (char separator = '?'; const auto& [name, value] : query) {
    text += std::exchange(separator, '&');
    text.append(name).append("=").append(boost::urls::encode(value, boost::urls::unreserved_chars));
  }
  return text;
}

bool needs_no_dns(std::string_view host_header) {
  const auto parsed = boost::urls::parse_authority(host_header);
  return parsed &&
         (parsed->host_type() != boost::urls::host_type::name || parsed->encoded_host() == "localhost");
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
    url.port = port_of(parsed->authority()).value_or(0);
    if (url.port == 0) refuse(text, "the port must be a number from 1 to 65535");
  }
  if (!parsed->encoded_path().empty()) url.path = std::string{parsed->encoded_target()};
  return url;
}

Url parse_https_url(std::string_view text) {
  Url url = parse_url(text);
  if (!url.tls) refuse(text, "it must start with https://");
  return url;
}

}  // namespace ifmap_v1::http
