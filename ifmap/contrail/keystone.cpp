#include "ifmap/contrail/keystone.hpp"

#include <initializer_list>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/json/parse.hpp>

#include "base/environment.hpp"
#include "base/escape.hpp"
#include "base/json_fields.hpp"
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

/// The default domain's id must not take the place of a name that is given.
void take_domain_id(const std::string& prefix, std::string& id) {
  if (environment_variable((prefix + "_NAME").c_str()).value_or("").empty())
    take_variable({"OS_DEFAULT_DOMAIN_ID", "OS_DEFAULT_DOMAIN"}, id);
  take_variable({(prefix + "_ID").c_str()}, id);
}

http::Url without_version(http::Url url) {
  url.path.erase(url.path.find_last_not_of('/') + 1);
  if (url.path.ends_with("/v3") || url.path.ends_with("/v2.0")) url.path.erase(url.path.rfind('/'));
  return url;
}

boost::json::object id_or_name(const std::string& id, const std::string& name) {
  return id.empty() ? boost::json::object{{"name", name}} : boost::json::object{{"id", id}};
}

boost::json::object user_in(const KeystoneLogin& login) {
  boost::json::object user = id_or_name(login.user_id, login.user);
  if (login.user_id.empty()) user["domain"] = id_or_name(login.user_domain_id, login.user_domain);
  return user;
}

boost::json::object v3_request(const KeystoneLogin& login) {
  using boost::json::object;
  const auto by = [](const char* method, object details) {
    return object{
        {"identity", object{{"methods", boost::json::array{method}}, {method, std::move(details)}}}};
  };
  if (!login.application_credential_secret.empty()) {
    object credential = id_or_name(login.application_credential_id, login.application_credential);
    if (login.application_credential_id.empty()) credential["user"] = user_in(login);
    credential["secret"] = login.application_credential_secret;
    return {{"auth", by("application_credential", std::move(credential))}};
  }
  object user = user_in(login);
  user["password"] = login.password;
  object request = by("password", {{"user", std::move(user)}});
  object project = id_or_name(login.project_id, login.project);
  if (login.project_id.empty()) project["domain"] = id_or_name(login.project_domain_id, login.project_domain);
  if (!(login.project + login.project_id).empty()) request["scope"] = object{{"project", std::move(project)}};
  return {{"auth", std::move(request)}};
}

boost::json::object v2_request(const KeystoneLogin& login) {
  boost::json::object user{{"password", login.password}};
  user[login.user_id.empty() ? "username" : "userId"] = login.user_id.empty() ? login.user : login.user_id;
  boost::json::object request{{"passwordCredentials", std::move(user)}};
  if (!login.project_id.empty()) {
    request["tenantId"] = login.project_id;
  } else if (!login.project.empty()) {
    request["tenantName"] = login.project;
  }
  return {{"auth", std::move(request)}};
}

std::string token_in(const http::Reply& reply) {
  if (const std::string_view of_v3 = http::find_header(reply.headers, "X-Subject-Token"); !of_v3.empty())
    return std::string{of_v3};
  boost::json::error_code ignored;
  const boost::json::value body = boost::json::parse(reply.body, ignored);
  const boost::json::string* of_v2 = field(field(field(body, "access"), "token"), "id").if_string();
  if (of_v2 == nullptr || of_v2->empty() || !http::is_token(*of_v2))
    throw Exception{{Cause::bad_reply, "its reply has no token"}};
  return std::string{*of_v2};
}

void require_a_whole_login(const KeystoneLogin& login) {
  const auto require = [](const std::string& value, const std::string& name) {
    if (value.empty()) throw std::invalid_argument{"OS_AUTH_URL is set, but " + name + " is not"};
  };
  std::string method;
  take_variable({"OS_AUTH_TYPE"}, method);
  const std::string credential = login.application_credential_id + login.application_credential;
  if (method == "v3applicationcredential" || (method.empty() && !credential.empty())) {
    require(credential, "OS_APPLICATION_CREDENTIAL_ID");
    require(login.application_credential_secret, "OS_APPLICATION_CREDENTIAL_SECRET");
    return require(login.application_credential_id + login.user + login.user_id, "OS_USERNAME");
  }
  if (!method.empty() && method != "password" && method != "v2password" && method != "v3password") {
    throw std::invalid_argument{
        "OS_AUTH_TYPE is " + printable(method) +
        ", which is not supported; give --contrail-api-token-file with what `openstack token issue` prints"};
  }
  require(login.user + login.user_id, "OS_USERNAME");
  require(login.password, "OS_PASSWORD");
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
  take_domain_id("OS_USER_DOMAIN", login.user_domain_id);
  take_variable({"OS_PROJECT_NAME", "OS_TENANT_NAME"}, login.project);
  take_variable({"OS_PROJECT_ID", "OS_TENANT_ID"}, login.project_id);
  take_variable({"OS_PROJECT_DOMAIN_NAME", "OS_DEFAULT_DOMAIN_NAME"}, login.project_domain);
  take_domain_id("OS_PROJECT_DOMAIN", login.project_domain_id);
  take_variable({"OS_USER_ID"}, login.user_id);
  take_variable({"OS_APPLICATION_CREDENTIAL_NAME"}, login.application_credential);
  take_variable({"OS_APPLICATION_CREDENTIAL_ID"}, login.application_credential_id);
  if (!environment_variable("OS_AUTH_TYPE").value_or("").ends_with("password"))
    take_variable({"OS_APPLICATION_CREDENTIAL_SECRET"}, login.application_credential_secret);
  const std::string insecure = boost::to_lower_copy(environment_variable("OS_INSECURE").value_or(""));
  if (insecure == "true" || insecure == "1")
    login.tls = {.insecure = true, .cert = login.tls.cert, .key = login.tls.key};
  require_a_whole_login(login);
  return login;
}

namespace contrail {

Keystone::Keystone(KeystoneLogin login, Duration timeout)
    : login_{std::move(login)},
      url_{without_version(http::parse_url(login_.url))},
      trust_{login_.tls, {"give its CA in OS_CACERT", "use that name in OS_AUTH_URL"}},
      timeout_{timeout},
      speaks_v2_{login_.url.find("/v2.0") != std::string::npos &&
                 login_.application_credential_secret.empty()} {}

http::Reply Keystone::ask(bool in_v2, const std::stop_token& stop) const {
  JsonService service{url_, trust_, timeout_, stop};
  return in_v2 ? service.call("/v2.0/tokens", v2_request(login_), {})
               : service.call("/v3/auth/tokens?nocatalog", v3_request(login_), {});
}

std::string Keystone::new_token(const std::stop_token& stop) {
  const Error wrong_login{Cause::unauthorized,
                          "the user, the password or the project is wrong; so as not to lock the "
                          "account, that is tried only twice an hour"};
  try {
    if (Clock::now() < may_try_at_) throw Exception{wrong_login};
    // Either version may be switched off, whatever the URL says.
    http::Reply reply = ask(speaks_v2_, stop);
    if (reply.status == 404 && login_.application_credential_secret.empty()) {
      speaks_v2_ = !speaks_v2_;
      reply = ask(speaks_v2_, stop);
    }
    if (reply.status == 401 || reply.status == 403) {
      may_try_at_ = Clock::now() + std::chrono::minutes{30};
      throw Exception{wrong_login};
    }
    // Without the body, which may quote the request and so the password.
    if (reply.status / 100 != 2) throw Exception{refusal({reply.status})};
    return token_in(reply);
  } catch (const Exception& error) {
    throw Exception{{error.cause(), "Keystone at " + url_.to_string() + ": " + error.what()}};
  }
}

}  // namespace contrail
}  // namespace ifmap_v1
