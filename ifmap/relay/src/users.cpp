#include "ifmap/relay/src/users.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include "base/escape.hpp"
#include "base/http/message.hpp"
#include "base/users_file.hpp"

namespace ifmap_v1::relay {

namespace {

/// Empty for any other scheme.
http::Credentials credentials_in(std::string_view authorization) {
  constexpr std::string_view scheme = "Basic ";
  return boost::istarts_with(authorization, scheme) ? http::decode_basic(authorization.substr(scheme.size()))
                                                    : http::Credentials{};
}

}  // namespace

std::string Users::known_user_in(std::string_view authorization) const {
  const std::string user = credentials_in(authorization).user;
  return passwords_.contains(user) ? user : "";
}

Result<std::string> Users::log_in(std::string_view authorization) const {
  const auto [user, password] = credentials_in(authorization);
  const auto found = passwords_.find(user);
  const bool is_known = found != passwords_.end();
  // Compared in any case, so that the time does not show which users exist.
  const bool is_equal = http::equals_secret(password, is_known ? std::string_view{found->second} : "");
  // An unknown name is not repeated, since it may be a password in the wrong field.
  if (!is_known) return Error{Cause::unauthorized, "its user is not known"};
  if (!is_equal) return Error{Cause::unauthorized, "it gave a wrong password for " + printable(user)};
  return user;
}

UsersPtr read_users(const std::filesystem::path& file) {
  return file.empty() ? nullptr : std::make_shared<const Users>(read_users_file(file));
}

}  // namespace ifmap_v1::relay
