#include "ifmap/relay/src/users.hpp"

#include <sstream>
#include <stdexcept>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include "base/escape.hpp"
#include "base/http/message.hpp"
#include "base/text_file.hpp"

namespace ifmap_v1::relay {

Users::Users(const std::string& text) {
  std::istringstream lines{text};
  std::string line;
  for (std::size_t number = 1; std::getline(lines, line); ++number) {
    boost::trim(line);
    if (line.empty() || line.front() == '#') continue;
    const std::size_t colon = line.find(':');
    if (colon == std::string::npos || colon == 0 || colon + 1 == line.size())
      throw std::invalid_argument{fmt::format("line {} is not USER:PASSWORD", number)};
    // The last line for a user counts, as on irond.
    passwords_[boost::trim_copy(line.substr(0, colon))] = boost::trim_copy(line.substr(colon + 1));
  }
}

Result<std::string> Users::log_in(std::string_view authorization) const {
  constexpr std::string_view scheme = "Basic ";
  if (!boost::istarts_with(authorization, scheme)) return Error{Cause::unauthorized, "it gave no password"};
  const auto [user, password] = http::decode_basic(authorization.substr(scheme.size()));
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
  if (file.empty()) return nullptr;
  const std::string text = read_settings(file);
  // It is being written, most likely, and must not cost everyone their connections.
  if (text.empty()) throw std::invalid_argument{file.string() + " is empty"};
  try {
    return std::make_shared<const Users>(text);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument{"cannot use " + file.string() + ": " + error.what()};
  }
}

}  // namespace ifmap_v1::relay
