#include "ifmap/session/access.hpp"

#include <stdexcept>

#include <boost/algorithm/string/replace.hpp>

#include "base/random_id.hpp"
#include "base/secret.hpp"
#include "ifmap/protocol/over_limit.hpp"

namespace ifmap_v1::session {
namespace {

http::Credentials checked(http::Credentials login) {
  if (login.user.find(':') != std::string::npos)
    throw std::invalid_argument{"a user name cannot hold a colon"};
  return login;
}

}  // namespace

Access::Access(http::Credentials login, const Tls& tls, const Limits& given_limits, Duration timeout,
               const std::filesystem::path& password_file)
    : password{rotating_secret(login.password, password_file)},
      credentials{checked({std::move(login.user), password.current()})},
      trust{tls},
      limits{protocol::checked_limits(given_limits)},
      stall_limit{timeout},
      user_agent{"ifmap-client (" + random_id() + ")"} {
  if (timeout <= Duration::zero()) throw std::invalid_argument{"the timeout must be above zero"};
}

Access Access::with(http::Credentials login, const std::optional<Tls>& tls) const {
  Access other = *this;
  other.password = rotating_secret(login.password, {});
  other.credentials = checked(std::move(login));
  if (tls) other.trust = http::Trust{*tls};
  return other;
}

std::vector<FileNews> Access::read_files_again() {
  std::vector<FileNews> all;
  for (const std::optional<FileNews>& news : {password.check(), trust.check_files()}) {
    if (news) all.push_back(*news);
  }
  credentials.password = password.current();
  return all;
}

std::string Access::without_secrets(std::string text) const {
  if (credentials.password.empty()) return text;
  boost::replace_all(text, http::encode_basic(credentials), "***");
  // One this short is in most sentences by chance, and the holes would spell it out.
  constexpr std::size_t shortest_hidden = 4;
  if (credentials.password.size() >= shortest_hidden) boost::replace_all(text, credentials.password, "***");
  return text;
}

}  // namespace ifmap_v1::session
