// How the client logs in to Contrail's API, and where its login may go.

#include <boost/json/parse.hpp>

#include "discovery/internal/static_list.hpp"
#include "ifmap/mock/contrail_api.hpp"
#include "tests/support/api.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"
#include "tests/support/replies.hpp"
#include "tests/support/scratch.hpp"

namespace ifmap_v1::test {
namespace {

class ContrailApiLogin : public testing::Test {
 protected:
  ContrailApiLogin() { api.hold(domain()); }

  /// Empty if it answers.
  static std::string problem_of(SourceOfTruth& truth) {
    const std::string problem = ask_about(truth, domain(), domain()).reason;
    EXPECT_FALSE(mentions(problem, "s3cret") || mentions(problem, "token-")) << problem;
    return problem;
  }

  [[nodiscard]] KeystoneLogin keystone(const std::string& path, const std::string& password) const {
    return {.url = api.url() + path, .tls = trust, .user = "admin", .password = password, .project = "admin"};
  }

  mock::Certificate certificate = mock::make_certificate("api");
  Tls trust{.pins = {certificate.pin}};
  mock::ContrailApi api{{.certificate = certificate, .user = "admin", .password = "s3cret"}};
};

TEST_F(ContrailApiLogin, Basic) {
  EXPECT_EQ(problem_of(*contrail_api({{api.url()}, trust, "admin", "s3cret"})), "");
  EXPECT_TRUE(mentions(problem_of(*contrail_api({{api.url()}, trust, "admin", "s3cret?"})), "HTTP 401"));
  EXPECT_TRUE(mentions(problem_of(*contrail_api({{api.url()}, trust})), "the login is missing or wrong"));
}

TEST_F(ContrailApiLogin, NothingIsSentToAServerThatIsNotTrusted) {
  EXPECT_TRUE(mentions(problem_of(*contrail_api({{api.url()}, {}, "admin", "s3cret"})), "certificate"));
  EXPECT_EQ(api.counters().requests, 0U);
}

TEST_F(ContrailApiLogin, KeystoneIsAskedAgainOnlyWhenTheTokenHasExpired) {
  for (const char* path : {"", "/v3/", "/v2.0"}) {
    const std::size_t before = api.counters().tokens;
    const auto truth =
        contrail_api({.urls = {api.url()}, .tls = trust, .keystone = keystone(path, "s3cret")});
    EXPECT_EQ(problem_of(*truth) + problem_of(*truth), "");
    api.expire_tokens();
    EXPECT_EQ(problem_of(*truth), "");
    EXPECT_EQ(api.counters().tokens - before, 2U);
  }
  const auto wrong = contrail_api({.urls = {api.url()}, .tls = trust, .keystone = keystone("", "s3cret?")});
  EXPECT_TRUE(mentions(problem_of(*wrong), "the user, the password or the project is wrong"));
}

TEST_F(ContrailApiLogin, ATokenFromAnHttpsKeystoneGoesToAnHttpApiOnlyIfAllowed) {
  std::atomic<int> tokens_in_the_clear = 0;
  const ScriptedServer plain{[&](const http::Request& request) {
    if (!request.header("X-Auth-Token").empty()) ++tokens_in_the_clear;
    return http::Reply{401};
  }};
  const auto truth =
      contrail_api({.urls = {api.url(), plain.url()}, .tls = trust, .keystone = keystone("", "s3cret")});
  EXPECT_EQ(problem_of(*truth), "");
  api.inject(mock::ApiFault::down);
  EXPECT_PRED2(mentions, problem_of(*truth), "allow that with --contrail-api-insecure");
  EXPECT_EQ(tokens_in_the_clear, 0);

  api.inject(mock::ApiFault::none);
  problem_of(
      *contrail_api({.urls = {plain.url()}, .tls = {.insecure = true}, .keystone = keystone("", "s3cret")}));
  EXPECT_EQ(tokens_in_the_clear, 1);
}

TEST_F(ContrailApiLogin, KeystoneIsNotTriedAgainAndAgainWithAWrongPassword) {
  std::atomic<int> tries = 0;
  const ScriptedServer refusing{[&](const http::Request& /*request*/) {
    ++tries;
    return http::Reply{401};
  }};
  const auto truth =
      contrail_api({.urls = {api.url()}, .tls = trust, .keystone = KeystoneLogin{refusing.url()}});
  for (int question = 0; question < 3; ++question) EXPECT_PRED2(mentions, problem_of(*truth), "the password");
  EXPECT_EQ(tries, 1);
}

TEST_F(ContrailApiLogin, TheCommandDoesNotLoosenItsTrustInTheApiWithThatInTheServers) {
  mock::Server server;
  server.publish(mock::generate(100));
  api.hold(mock::generate(100));
  const Scratch scratch;
  const auto dump = [&](std::vector<std::string> options) {
    options.insert(options.begin(),
                   {"env", "IFMAP_PASSWORD=x", "IFMAP_API_PASSWORD=s3cret", command_path(), "dump", "--user",
                    "reader", "--server", server.url(), "--format", "count", "--end-of-rib", "quiet",
                    "--contrail-api", api.url(), "--contrail-api-user", "admin"});
    Process{options, scratch.path() / "output"}.end(0);
    return file_text(scratch.path() / "output");
  };
  EXPECT_PRED2(mentions, dump({"--insecure"}), "give that as --contrail-api-pin: " + certificate.pin);
  EXPECT_EQ(api.counters().requests, 0U);
  EXPECT_EQ(dump({"--insecure", "--contrail-api-pin", certificate.pin}),
            "30 nodes, 47 properties, 53 links\n");
  EXPECT_EQ(dump({"--insecure", "--contrail-api-insecure"}), "30 nodes, 47 properties, 53 links\n");
}

TEST_F(ContrailApiLogin, AProbeAsksAboutADomainIfThereIsNoGlobalSystemConfig) {
  db::Graph graph;
  resync(graph,
         {link("config-root:root", "domain:lab", "config-root-domain"), id_perms("domain:lab", {1, 1})});
  api.inject(mock::ApiFault::down);
  EXPECT_FALSE(contrail_api({{api.url()}, trust})->probe(graph.read(), {}));
}

TEST_F(ContrailApiLogin, TheTokenFileIsReadForEachQuestion) {
  problem_of(*contrail_api({.urls = {api.url()}, .tls = trust, .keystone = keystone("", "s3cret")}));
  const Scratch scratch;
  const auto truth =
      contrail_api({.urls = {api.url()}, .tls = trust, .token_file = scratch.file("token", "token-0\n")});
  EXPECT_TRUE(mentions(problem_of(*truth), "HTTP 401"));
  std::ignore = scratch.file("token", "\xef\xbb\xbftoken-1 \r\n");
  EXPECT_EQ(problem_of(*truth), "");

  const std::filesystem::path bad = scratch.file("token", "token-2\nX-Role: admin\n");
  EXPECT_EQ(problem_of(*truth), "") << "the last good token stays in use";
  EXPECT_THROW(contrail_api({.urls = {api.url()}, .token_file = bad}), std::invalid_argument);
}

TEST_F(ContrailApiLogin, BadOptionsThrow) {
  EXPECT_THROW(contrail_api({}), std::invalid_argument);
  EXPECT_THROW(contrail_api({{"cfg1:8082"}}), std::invalid_argument);
  EXPECT_THROW(contrail_api({.urls = {api.url()}, .token_file = "no-such-file"}), std::invalid_argument);
  EXPECT_THROW(contrail_api({.urls = {api.url()}, .user = "admin", .keystone = keystone("", "")}),
               std::invalid_argument);
}

/// Runs `ifmap dump` with these variables and options, and gives all that it prints.
std::string dump_with(const std::vector<std::string>& variables, const std::vector<std::string>& options) {
  const Scratch scratch;
  std::vector<std::string> command{"env", "-u", "OS_AUTH_URL", "IFMAP_PASSWORD=x"};
  command.insert(command.end(), variables.begin(), variables.end());
  command.insert(command.end(),
                 {command_path(), "dump", "--user", "reader", "--insecure", "--format", "count"});
  command.insert(command.end(), options.begin(), options.end());
  Process{command, scratch.path() / "output"}.end(0);
  return file_text(scratch.path() / "output");
}

TEST_F(ContrailApiLogin, AnOpenrcFileBecomesTheRequestThatKeystoneExpects) {
  mock::Server server;
  server.publish(domain());
  problem_of(*contrail_api({.urls = {api.url()}, .tls = trust, .keystone = keystone("", "s3cret")}));
  struct Case {
    std::string version;  ///< In the URL.
    std::vector<std::string> variables;
    std::string path;  ///< The only one that this Keystone serves.
    std::string request;
  };
  const std::string v3 = "/v3/auth/tokens?nocatalog";
  const std::vector<std::string> tenant{"OS_USERNAME=u", "OS_PASSWORD=p", "OS_TENANT_NAME=t"};
  const std::string in_v2 =
      R"({"passwordCredentials": {"username": "u", "password": "p"}, "tenantName": "t"})";
  for (const Case& each : std::vector<Case>{
           {"/v2.0/", tenant, "/v2.0/tokens", in_v2},
           {"", tenant, "/v2.0/tokens", in_v2},
           {"/v3",
            {"OS_USER_ID=1", "OS_PASSWORD=p"},
            v3,
            R"({"identity": {"methods": ["password"], "password": {"user": {"id": "1", "password": "p"}}}})"},
           {"/v3",
            {"OS_USERNAME=u", "OS_PASSWORD=p", "OS_PROJECT_NAME=t", "OS_DEFAULT_DOMAIN=d",
             "OS_USER_DOMAIN_NAME=n"},
            v3,
            R"({"identity": {"methods": ["password"],
                             "password": {"user": {"name": "u", "domain": {"name": "n"}, "password": "p"}}},
                "scope": {"project": {"name": "t", "domain": {"id": "d"}}}})"},
           {"/v3",
            {"OS_AUTH_TYPE=v3applicationcredential", "OS_APPLICATION_CREDENTIAL_ID=1",
             "OS_APPLICATION_CREDENTIAL_SECRET=s"},
            v3,
            R"({"identity": {"methods": ["application_credential"],
                             "application_credential": {"id": "1", "secret": "s"}}})"}}) {
    const ScriptedServer service{[&](const http::Request& request) -> http::Reply {
      if (request.target != each.path) return {404};
      if (boost::json::parse(request.body).at("auth") != boost::json::parse(each.request)) return {400};
      if (each.path == v3) return {201, {{"X-Subject-Token", "token-1"}}};
      return {200, {}, R"({"access": {"token": {"id": "token-1"}}})"};
    }};
    std::vector<std::string> variables = each.variables;
    variables.push_back("OS_AUTH_URL=" + service.url() + each.version);
    EXPECT_EQ(dump_with(variables, {"--server", server.url(), "--contrail-api", api.url(),
                                    "--contrail-api-pin", certificate.pin}),
              "2 nodes, 1 properties, 1 links\n")
        << each.request;
  }
}

TEST_F(ContrailApiLogin, ALoginGoesToAListedAddressOnlyUnderATrustedCertificate) {
  const auto listed = [](const std::string& url, const Tls& tls) {
    const std::string as_listed = "https" + url.substr(url.find(':'));
    return contrail_api({.tls = tls,
                         .user = "admin",
                         .password = "s3cret",
                         .discovery = discovery::static_list({as_listed})});
  };
  EXPECT_EQ(problem_of(*listed(api.url(), trust)), "");
  EXPECT_PRED2(mentions, problem_of(*listed(api.url(), {.insecure = true})), "anyone can list an address");

  std::atomic<int> logins = 0;
  const ScriptedServer impostor{[&](const http::Request& request) {
    if (!request.header("Authorization").empty()) ++logins;
    return http::Reply{401};
  }};
  EXPECT_PRED2(mentions, problem_of(*listed(impostor.url(), {})), "anyone can list an address");
  EXPECT_EQ(logins, 0);
}

TEST(ContrailConfigAlone, FindsTheApiThroughDiscovery) {
  mock::Server server;
  mock::ContrailApi api;
  server.publish(domain());
  api.hold(domain());
  std::atomic<bool> lists_the_api = true;
  std::atomic<int> failures = 0;
  const ScriptedServer service{[&](const http::Request& request) {
    if (mentions(request.body, "ApiServer") && failures-- > 0) return http::Reply{503};
    const auto entry = [](const std::string& url) {
      return R"([{"ip-address": "127.0.0.1", "port": )" + std::to_string(http::parse_url(url).port) + "}]";
    };
    const std::string of_the_api = R"({"ApiServer": )" + (lists_the_api ? entry(api.url()) : "[]") + "}";
    return http::Reply{
        200,
        {},
        mentions(request.body, "ApiServer") ? of_the_api : R"({"IfmapServer": )" + entry(server.url()) + "}"};
  }};
  const Scratch scratch;
  const std::string file =
      scratch.file("contrail-control.conf", "[DISCOVERY]\nserver=127.0.0.1\nport=" +
                                                std::to_string(http::parse_url(service.url()).port));
  EXPECT_EQ(dump_with({}, {"--config", file}), "2 nodes, 1 properties, 1 links\n");
  EXPECT_EQ(dump_with({}, {"--config", file, "--server", server.url()}), "2 nodes, 1 properties, 1 links\n");
  EXPECT_PRED2(mentions, dump_with({}, {"--config", file, "--end-of-rib", "marker"}), "no end-of-RIB marker");

  failures = 1;
  EXPECT_EQ(dump_with({}, {"--config", file}), "2 nodes, 1 properties, 1 links\n");

  lists_the_api = false;
  server.mark();
  EXPECT_EQ(dump_with({}, {"--config", file}),
            "ifmap: discovery gives no ApiServer, so Contrail's API is not asked\n2 nodes, 1 properties, 1 "
            "links\n");
}

}  // namespace
}  // namespace ifmap_v1::test
