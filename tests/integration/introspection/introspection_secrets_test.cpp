#include "ifmap/introspection/routes.hpp"
#include "tests/support/inspected.hpp"
#include "tests/support/scratch.hpp"

namespace ifmap_v1::test {
namespace {

Items router_with_secrets(const std::string& secret) {
  const auto with = [&](std::string xml) {
    for (std::size_t at = 0; (at = xml.find('$')) != std::string::npos;) xml.replace(at, 1, secret);
    return parse_metadata(xml);
  };
  const db::NodeId router{"router", "a"};
  const std::string keys = "<auth-data><key-items><key-id>1</key-id><key>$</key></key-items></auth-data>";
  return {
      {router, config_root(), with("<contrail:peering><session>" + keys + "</session></contrail:peering>")},
      {router, {}, with("<contrail:bgp-router-parameters>" + keys + "</contrail:bgp-router-parameters>")},
      {router, {}, with("<contrail:login><username>root</username><password>$</password></contrail:login>")},
      {router,
       {},
       with("<contrail:snmp><v2-community>$</v2-community>"
            "<v3-privacy-password>$</v3-privacy-password></contrail:snmp>")},
      {router, config_root(), with("<contrail:peer-password>$</contrail:peer-password>")},
      {router, {}, with("<contrail:admin-password>$</contrail:admin-password>")},
      {router, {}, with("<contrail:annotations><pair><key>rack</key></pair></contrail:annotations>")}};
}

class IntrospectionSecrets : public Inspected {
 protected:
  /// All that a server tells of the router.
  static std::string all_from(const introspection::Server& inspector) {
    std::string all;
    for (const char* target :
         {"/graph/node?type=router&name=a", "/graph/links?type=router&name=a", "/changes"})
      all += std::get<http::Reply>(call(inspector.url(), {"GET", target})).body;
    return all;
  }

  static unsigned status_at(const introspection::Server& inspector, const std::string& target,
                            const std::string& token = {}) {
    http::Request request{"GET", target};
    if (!token.empty()) request.headers.emplace_back("Authorization", "Bearer " + token);
    return std::get<http::Reply>(call(inspector.url(), request)).status;
  }

  Scratch scratch;
};

TEST_F(IntrospectionSecrets, OnANetworkOnlyHealthIsServedUntilThereAreATokenAndTls) {
  using introspection::Exposure;
  sync_with({link("config-root:root", "router:a", "has")});
  const auto status_of = [&](Exposure exposure, const std::string& token, http::Request request) {
    request.headers.emplace_back("Authorization", "Bearer " + (request.method == "POST" ? "release" : token));
    const introspection::Routes routes{
        *client.operator->(), {.release_token = "release", .read_token = token}, exposure};
    return routes.answer(request).status;
  };
  for (const auto& [exposure, token] : {std::pair{Exposure::plain_on_a_network, ""},
                                        {Exposure::plain_on_a_network, "read"},
                                        {Exposure::tls_on_a_network, ""}}) {
    for (const char* open : {"/healthz", "/readyz", "/metrics"})
      EXPECT_EQ(status_of(exposure, token, {"GET", open}), 200U);
    for (const char* closed : {"/", "/status", "/changes", "/graph/nodes"})
      EXPECT_EQ(status_of(exposure, token, {"GET", closed}), 403U);
    EXPECT_EQ(status_of(exposure, token, {"POST", "/release"}), 403U);
  }
  EXPECT_EQ(status_of(Exposure::tls_on_a_network, "read", {"GET", "/graph/nodes"}), 200U);

  // This address is on loopback, but is not known as that.
  const introspection::Server exposed{*client.operator->(), {.listen = "[::ffff:127.0.0.1]:0"}};
  EXPECT_EQ(status_at(exposed, "/graph/nodes"), 403U);
}

TEST_F(IntrospectionSecrets, AreMaskedInNodesLinksAndChangesUnlessToldOtherwise) {
  const introspection::Server telling{*client.operator->(), {.shows_secrets = true}};
  sync_with({link("config-root:root", "router:a", "has")});
  for (const std::string secret : {"hush-1", "hush-2"}) {
    server.publish(router_with_secrets(secret));
    ASSERT_TRUE(eventually([&] { return mentions(all_from(telling), R"("after":")" + secret); }));
  }

  const std::string masked = all_from(inspector);
  EXPECT_FALSE(mentions(masked, "hush")) << masked;
  for (const char* shown : {R"("password":"***")", R"("username":"root")", R"("key":"rack")",
                            R"({"path":"login/password","before":"***","after":"***"})"})
    EXPECT_TRUE(mentions(masked, shown)) << shown << " in " << masked;
  EXPECT_EQ(json_at({"/changes", {{"search", "hush"}}}).at("total"), 0) << "a search could guess it";
}

TEST_F(IntrospectionSecrets, AllButHealthMetricsAndThePageNeedTheReadToken) {
  sync_with(mock::generate(10));
  const introspection::Server guarded{*client.operator->(),
                                      {.release_token = "release", .read_token = "read"}};
  for (const char* target : {"/healthz", "/readyz", "/metrics", "/", "/main.js"})
    EXPECT_EQ(status_at(guarded, target), 200U) << target;
  for (const char* target : {"/status", "/changes", "/deletes", "/deletes/objects", "/graph/types",
                             "/graph/nodes", "/graph/subgraphs", "/graph/node?type=config-root&name=root",
                             "/graph/links?type=config-root&name=root"}) {
    EXPECT_EQ(status_at(guarded, target), 401U) << target;
    EXPECT_EQ(status_at(guarded, target, "release"), 401U) << target;
    EXPECT_EQ(status_at(guarded, target, "read"), 200U) << target;
  }
  EXPECT_EQ(introspection::Remote{guarded.url()}.release("read", server.url(), 0).error().cause,
            Cause::unauthorized);
  EXPECT_THROW((introspection::Server{*client.operator->(), {.release_token = "a", .read_token = "a"}}),
               std::invalid_argument);
}

TEST_F(IntrospectionSecrets, TokensAreRotatedAndAnEmptyFileOpensNothing) {
  const introspection::Server guarded{*client.operator->(),
                                      {.release_token_file = scratch.file("release", "old-release\n"),
                                       .read_token_file = scratch.file("read", "old\n")}};
  for (const char* half_written : {"", " \n"}) {
    std::ignore = scratch.file("read", half_written);
    EXPECT_EQ(status_at(guarded, "/status"), 401U);
    EXPECT_EQ(status_at(guarded, "/status", "old"), 200U);
  }

  std::ignore = scratch.file("read", "new \r\n");
  std::ignore = scratch.file("release", "new-release\n");
  EXPECT_EQ(status_at(guarded, "/status", "old"), 401U);
  EXPECT_EQ(status_at(guarded, "/status", "new"), 200U);
  const introspection::Remote asker{guarded.url()};
  EXPECT_EQ(asker.release("old-release", server.url(), 1).error().cause, Cause::unauthorized);
  EXPECT_NE(asker.release("new-release", server.url(), 1).error().cause, Cause::unauthorized);

  std::ignore = scratch.file("release", "new\n");
  EXPECT_TRUE(mentions(asker.release("new", server.url(), 1).error().message, "must differ"));
}

TEST_F(IntrospectionSecrets, TlsIsServedWithTheCertificateThatTheFileHoldsNow) {
  const mock::Certificate first = mock::make_certificate("node");
  const mock::Certificate second = mock::make_certificate("node");
  const introspection::Server secure{
      *client.operator->(), {.cert = scratch.file("tls.pem", first.certificate_pem + first.key_pem)}};
  const auto presents = [&](const mock::Certificate& certificate) {
    return static_cast<bool>(
        introspection::Remote{.url = secure.url(), .tls = {.pins = {certificate.pin}}}.status_json());
  };
  ASSERT_TRUE(secure.url().starts_with("https://"));
  EXPECT_TRUE(presents(first));
  EXPECT_FALSE(presents(second));
  const introspection::Remote without_tls{secure.url().substr(std::string_view{"https://"}.size())};
  EXPECT_TRUE(mentions(without_tls.check().error().message, "use https://"));

  std::ignore = scratch.file("tls.pem", second.certificate_pem);
  EXPECT_TRUE(presents(first));
  std::ignore = scratch.file("tls.pem", second.certificate_pem + second.key_pem);
  EXPECT_TRUE(presents(second));
}

}  // namespace
}  // namespace ifmap_v1::test
