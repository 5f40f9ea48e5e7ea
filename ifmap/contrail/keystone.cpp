#include "ifmap/contrail/keystone.hpp"

#include <initializer_list>

#include "base/environment.hpp"
#include "ifmap/contrail/json_service.hpp"

namespace ifmap_v1 {
namespace {

/// Sets `target` from the first of these variables that is not empty, if any.
template <class Text>
void take_variable(std::initializer_list<const char*> names, Text& target) {
  for (const char* name : names) {
    const std::string value = environment_variable(name).value_or("");
    if (value.empty()) continue;
    target = value;
    return;
  }
}

/// An openrc file may name no version, or the old one. Keystone serves them side by side.
http::Url without_version(http::Url url) {
  url.path.erase(url.path.find_last_not_of('/') + 1);
  if (url.path.ends_with("/v3") || url.path.ends_with("/v2.0")) url.path.erase(url.path.rfind('/'));
  return url;
}

boost::json::object id_or_name(const std::string& id, const std::string& name) {
  return id.empty() ? boost::json::object{{"name", name}} : boost::json::object{{"id", id}};
}

boost::json::object token_request(const KeystoneLogin& login) {
  using boost::json::object;
  const object user{{"name", login.user},
                    {"domain", id_or_name(login.user_domain_id, login.user_domain)},
                    {"password", login.password}};
  object project = id_or_name(login.project_id, login.project);
  if (login.project_id.empty()) project["domain"] = id_or_name(login.project_domain_id, login.project_domain);
  const object identity{{"methods", boost::json::array{"password"}}, {"password", object{{"user", user}}}};
  return {{"auth", object{{"identity", identity}, {"scope", object{{"project", project}}}}}};
}

}  // namespace

std::optional<KeystoneLogin> KeystoneLogin::from_environment() {
  KeystoneLogin login;
  take_variable({"OS_AUTH_URL"}, login.url);
  if (login.url.empty()) return std::nullopt;
  take_variable({"OS_CACERT"}, login.tls.ca);
  take_variable({"OS_CERT"}, login.tls.cert);
  take_variable({"OS_KEY"}, login.tls.key);
  take_variable({"OS_USERNAME"}, login.user);
  take_variable({"OS_PASSWORD"}, login.password);
  take_variable({"OS_USER_DOMAIN_NAME", "OS_DEFAULT_DOMAIN_NAME"}, login.user_domain);
  take_variable({"OS_USER_DOMAIN_ID"}, login.user_domain_id);
  take_variable({"OS_PROJECT_NAME", "OS_TENANT_NAME"}, login.project);
  take_variable({"OS_PROJECT_ID", "OS_TENANT_ID"}, login.project_id);
  take_variable({"OS_PROJECT_DOMAIN_NAME", "OS_DEFAULT_DOMAIN_NAME"}, login.project_domain);
  take_variable({"OS_PROJECT_DOMAIN_ID"}, login.project_domain_id);

  const auto require = [](const std::string& value, const std::string& name) {
    if (value.empty()) throw std::invalid_argument{"OS_AUTH_URL is set, but " + name + " is not"};
  };
  require(login.user, "OS_USERNAME");
  require(login.password, "OS_PASSWORD");
  require(login.project + login.project_id, "OS_PROJECT_NAME");
  return login;
}

namespace contrail {

Keystone::Keystone(KeystoneLogin login, Duration timeout)
    : login_{std::move(login)},
      url_{without_version(http::parse_url(login_.url))},
      trust_{login_.tls, {"give its CA in OS_CACERT", "use that name in OS_AUTH_URL"}},
      timeout_{timeout} {}

std::string Keystone::new_token(const std::stop_token& stop) {
  const Error wrong_login{Cause::unauthorized,
                          "the user, the password or the project is wrong (HTTP 401); so as not to lock the "
                          "account, that is tried only twice an hour"};
  try {
    if (Clock::now() < may_try_at_) throw Exception{wrong_login};
    const http::Reply reply = JsonService{url_, trust_, timeout_, stop}.call("/v3/auth/tokens?nocatalog",
                                                                             token_request(login_), {});
    if (reply.status == 401) {
      may_try_at_ = Clock::now() + std::chrono::minutes{30};
      throw Exception{wrong_login};
    }
    // Without the body, which may quote the request and so the password.
    if (reply.status / 100 != 2) throw Exception{refusal({reply.status})};
    const std::string_view token = http::find_header(reply.headers, "X-Subject-Token");
    if (token.empty()) throw Exception{{Cause::bad_reply, "its reply has no token"}};
    return std::string{token};
  } catch (const Exception& error) {
    throw Exception{{error.cause(), "Keystone at " + url_.to_string() + ": " + error.what()}};
  }
}

}  // namespace contrail
}  // namespace ifmap_v1
