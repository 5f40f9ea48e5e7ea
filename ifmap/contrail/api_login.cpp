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
                   [options] { return fixed_login_in(options); }},
      are_addresses_listed_{options.discovery != nullptr},
      trusts_only_chosen_hosts_{!options.tls.insecure &&
                                (!options.tls.ca.empty() || !options.tls.pins.empty())} {
  if (options.keystone) keystone_.emplace(*options.keystone, options.timeout);
  needs_tls_ = keystone_ && keystone_->has_tls() && !options.tls.insecure;
}

const char* ApiLogin::objection_to(const http::Url& api) const {
  if (are_addresses_listed_ && !(api.tls && trusts_only_chosen_hosts_)) {
    return "it wants a login, and anyone can list an address in discovery; name the API with --contrail-api, "
           "or trust "
           "its certificate with --contrail-api-ca or --contrail-api-pin";
  }
  if (needs_tls_ && !api.tls) {
    return "it wants a login, and the token of the HTTPS Keystone in OS_AUTH_URL would travel in the clear; "
           "use "
           "https://, or allow that with --contrail-api-insecure";
  }
  return nullptr;
}

http::Headers ApiLogin::headers_for(const http::Url& api) const {
  const std::lock_guard lock{mutex_};
  if (!headers_.empty() && objection_to(api) == nullptr) return headers_;
  // An API of 2.2x that takes no logins goes by this header, and otherwise hides such objects as SNAT
  // networks.
  return {{"X-API-Role", "admin"}};
}

void ApiLogin::read_file_again() {
  const std::lock_guard lock{mutex_};
  if (!keystone_) headers_ = fixed_login_.current();
}

bool ApiLogin::renew(const http::Url& api, const http::Headers& refused, const std::stop_token& stop) {
  if (const char* objection = objection_to(api)) throw Exception{{Cause::untrusted, objection}};
  if (!keystone_) return false;
  const std::lock_guard one_at_a_time{asking_keystone_};
  if (headers_for(api) != refused) return true;
  http::Headers renewed{{"X-Auth-Token", keystone_->new_token(stop)}};
  const std::lock_guard lock{mutex_};
  headers_ = std::move(renewed);
  return true;
}

}  // namespace ifmap_v1::contrail
