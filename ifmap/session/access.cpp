#include "ifmap/session/access.hpp"

#include <stdexcept>

#include <boost/algorithm/string/replace.hpp>

#include "base/random_id.hpp"
#include "base/secret.hpp"
#include "ifmap/protocol/over_limit.hpp"

namespace ifmap_v1::session {
namespace {

http::Trust trust_in_servers(const Tls& tls) {
  // With the system's authorities, any name would let in anyone who has a public certificate.
  const char* for_name = tls.ca.empty() ? "if that host is your server, give its name with --server-name"
                                        : "if that host is your server, give its name with --server-name, "
                                          "accept any with --any-server-name";
  return {tls,
          {"give its CA", for_name, "pin it",
           "if the server has only old versions of TLS, allow them with --old-tls"}};
}

http::Credentials checked(http::Credentials login) {
  if (login.user.find(':') != std::string::npos)
    throw std::invalid_argument{"a user name cannot hold a colon"};
  return login;
}

}  // namespace

Access::NewLogin::NewLogin(http::Credentials given, const std::optional<Tls>& tls)
    : credentials{checked(std::move(given))} {
  if (tls) trust = trust_in_servers(*tls);
}

Access::Access(const Login& login, const Limits& given_limits, Duration timeout)
    : password{login.rotating_password()},
      credentials{checked({login.user, password.current()})},
      trust{trust_in_servers(login.tls)},
      limits{protocol::checked_limits(given_limits)},
      stall_limit{timeout},
      user_agent{"ifmap-client (" + random_id() + ")"} {
  if (timeout <= Duration::zero()) throw std::invalid_argument{"the timeout must be above zero"};
}

void Access::replace_login(const NewLogin& login) {
  password = rotating_secret(login.credentials.password, {});
  credentials = login.credentials;
  if (login.trust) trust = *login.trust;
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
