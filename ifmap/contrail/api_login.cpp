#include "ifmap/contrail/api_login.hpp"

#include <array>

#include <boost/algorithm/string/trim.hpp>

#include "base/text_file.hpp"

namespace ifmap_v1::contrail {

ApiLogin::ApiLogin(const ContrailApiOptions& options) : token_file_{options.token_file} {
  const std::array logins{!options.user.empty(), !token_file_.empty(), options.keystone.has_value()};
  if (std::ranges::count(logins, true) > 1)
    throw std::invalid_argument{"give Contrail's API one login: a user, a token file or Keystone"};
  if (!options.user.empty())
    headers_ = {{"Authorization", "Basic " + http::encode_basic({options.user, options.password})}};
  if (options.keystone) keystone_.emplace(*options.keystone, options.timeout);
  try {
    read_token_file();
  } catch (const Exception& error) {
    throw std::invalid_argument{error.what()};
  }
}

void ApiLogin::read_token_file() {
  if (token_file_.empty()) return;
  const std::string token = boost::trim_copy(read_small_text(token_file_).value());
  if (token.empty() || !http::is_token(token))
    throw Exception{{Cause::bad_input, token_file_.string() + " must hold one token, and nothing else"}};
  headers_ = {{"X-Auth-Token", token}};
}

bool ApiLogin::renew(const std::stop_token& stop) {
  if (keystone_) headers_ = {{"X-Auth-Token", keystone_->new_token(stop)}};
  return keystone_.has_value();
}

}  // namespace ifmap_v1::contrail
