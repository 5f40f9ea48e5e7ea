#include "ifmap/contrail/api_login.hpp"

#include <array>

#include <boost/algorithm/string/trim.hpp>

#include "base/secret.hpp"

namespace ifmap_v1::contrail {
namespace {

http::Headers fixed_login_in(const ContrailApiOptions& options) {
  const std::array logins{!options.user.empty(), !options.token_file.empty(), options.keystone.has_value()};
  if (std::ranges::count(logins, true) > 1)
    throw std::invalid_argument{"give Contrail's API one login: a user, a token file or Keystone"};
  if (!options.user.empty()) {
    const std::string password = secret_in(options.password, options.password_file);
    return {{"Authorization", "Basic " + http::encode_basic({options.user, password})}};
  }
  if (options.token_file.empty()) return {};
  const std::string token = boost::trim_copy(read_settings(options.token_file));
  if (token.empty() || !http::is_token(token))
    throw std::invalid_argument{options.token_file.string() + " must hold one token, and nothing else"};
  return {{"X-Auth-Token", token}};
}

}  // namespace

ApiLogin::ApiLogin(const ContrailApiOptions& options)
    : fixed_login_{{options.token_file, options.password_file},
                   [options] { return fixed_login_in(options); }} {
  if (options.keystone) keystone_.emplace(*options.keystone, options.timeout);
  needs_tls_ = keystone_ && keystone_->has_tls() && !options.tls.insecure;
}

http::Headers ApiLogin::headers_for(const http::Url& api) const {
  return needs_tls_ && !api.tls ? http::Headers{} : headers_;
}

void ApiLogin::read_file_again() {
  if (!keystone_) headers_ = fixed_login_.current();
}

bool ApiLogin::renew(const http::Url& api, const std::stop_token& stop) {
  if (needs_tls_ && !api.tls) {
    throw Exception{
        {Cause::untrusted,
         "it wants a login, and the token of the HTTPS Keystone in OS_AUTH_URL would travel in the "
         "clear; use https://, or allow that with --contrail-api-insecure"}};
  }
  if (keystone_) headers_ = {{"X-Auth-Token", keystone_->new_token(stop)}};
  return keystone_.has_value();
}

}  // namespace ifmap_v1::contrail
