// The questions to Contrail's API, one by one, against the mock.

#include "ifmap/mock/contrail_api.hpp"

#include <future>
#include <random>

#include "tests/support/api.hpp"
#include "tests/support/call.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"
#include "tests/support/replies.hpp"
#include "tests/support/scratch.hpp"

namespace ifmap_v1::test {
namespace {

using mock::ApiFault;

Items joined(Items one, const Items& other) {
  one.insert(one.end(), other.begin(), other.end());
  return one;
}

Items domain() {
  return {link("config-root:root", "domain:d", "config-root-domain"), id_perms("domain:d", {1, 1})};
}

Items project(const std::string& name, db::Uuid uuid) {
  return {link("domain:d", "project:d:" + name, "domain-project"), id_perms("project:d:" + name, uuid)};
}

class ContrailApi : public testing::Test {
 protected:
  [[nodiscard]] ContrailApiOptions options() const { return {{api.url()}}; }

  /// Passes requests on to the mock, and lets `spoil` change the replies.
  [[nodiscard]] ScriptedServer proxy(
      const std::function<void(const http::Request&, http::Reply&)>& spoil) const {
    return ScriptedServer{[url = api.url(), spoil](const http::Request& request) {
      auto reply = std::get<http::Reply>(call(url, request));
      spoil(request, reply);
      return reply;
    }};
  }

  mock::ContrailApi api;
};

TEST_F(ContrailApi, SaysGoneOfExactlyWhatIsGone) {
  const Items all = mock::generate(3000);
  for (const std::size_t left : {3000U, 2999U, 2950U, 1500U, 10U}) {
    api.hold(mock::generate(left));
    const Verdicts said = ask_about_all(options(), all);
    EXPECT_EQ(said.gone, without(all, mock::generate(left)));
    EXPECT_EQ(said.unknown, Items{}) << said.reason;
  }
}

TEST_F(ContrailApi, NeverSaysGoneOfWhatExistsWhateverTheFault) {
  const Items all = mock::generate(400);
  std::size_t gone = 0;
  for (std::mt19937::result_type seed = 0; seed < 70; ++seed) {
    std::mt19937 random{seed};
    Items truth = mock::generate(20);
    std::ranges::copy_if(all, std::back_inserter(truth), [&](const db::Item&) { return random() % 4 != 0; });
    api.inject(ApiFault::none);
    api.hold(truth);
    api.inject(seed % 2 == 0 ? ApiFault::filtered : ApiFault::none);
    Items asked;
    std::ranges::sample(all, std::back_inserter(asked), static_cast<int>(1 + (seed % 40)), random);
    const Verdicts said = ask_about(*contrail_api(options()), asked, all);
    EXPECT_EQ(without(said.gone, truth), said.gone) << "seed " << seed;
    gone += said.gone.size();
  }
  EXPECT_GT(gone, 100U);
}

TEST_F(ContrailApi, EachFaultIsNamedAndNothingIsGone) {
  const Items all = mock::generate(300);
  api.hold(all);
  for (const auto& [fault, cause] : {std::pair{ApiFault::down, "cannot connect"},
                                     {ApiFault::error, "HTTP 500"},
                                     {ApiFault::not_found, "HTTP 404"},
                                     {ApiFault::filtered, "admin role"},
                                     {ApiFault::other_cluster, "another cluster"}}) {
    api.inject(fault);
    const Verdicts said = ask_about_all(options(), all);
    EXPECT_EQ(said.gone, Items{}) << cause;
    EXPECT_TRUE(mentions(said.reason, cause) && mentions(said.reason, api.url())) << said.reason;
    const auto lacking = lacking_from(all, options());
    ASSERT_FALSE(lacking) << cause;
    EXPECT_TRUE(mentions(lacking.error().message, cause)) << lacking.error().message;
  }
}

TEST_F(ContrailApi, AnObjectThatWasMadeAgainIsNotGone) {
  // With so many names it lists the type, and some names do not survive that.
  for (const std::uint64_t count : {2U, 40U}) {
    Items before = domain();
    Items after = domain();
    for (std::uint64_t number = 0; number < count; ++number) {
      const std::string name = (number % 2 == 0 ? "p" : "a+b ") + std::to_string(number);
      before = joined(before, project(name, {2, number}));
      after = joined(after, project(name, {3, number}));
    }
    api.hold(after);
    const ScriptedServer mangling = proxy([](const http::Request& request, http::Reply& reply) {
      if (!mentions(request.body, "obj_uuids")) std::ranges::replace(reply.body, '+', ' ');
    });
    const Verdicts said = ask_about_all({{mangling.url()}}, joined(before, project("deleted", {4, 4})));
    EXPECT_EQ(said.gone, sorted(project("deleted", {4, 4})));
    EXPECT_EQ(said.unknown, Items{}) << said.reason;
  }
}

TEST_F(ContrailApi, WhatItCannotKnowIsUnknownAndTheRestIsAnswered) {
  api.hold(domain());
  db::Item foreign = property("domain:d", "note");
  foreign.metadata.xml_namespace = "urn:other";
  for (const auto& [item, cause] :
       {std::pair{property("widget:w", "size"), "Resource type 'widget' not found"},
        {foreign, "namespace"}}) {
    const Verdicts said = ask_about_all(options(), joined(joined(domain(), project("p", {2, 2})), {item}));
    EXPECT_EQ(said.unknown, Items{item});
    EXPECT_EQ(said.gone, sorted(project("p", {2, 2})));
    EXPECT_TRUE(mentions(said.reason, cause)) << said.reason;
  }
}

TEST_F(ContrailApi, WithoutAWayToTellTheClusterNothingIsGone) {
  api.hold(domain());
  const Verdicts said = ask_about_all(options(), {id_perms("project:d:p", {2, 2})});
  EXPECT_EQ(said.gone, Items{});
  EXPECT_TRUE(mentions(said.reason, "to show that it is this cluster's")) << said.reason;
}

TEST_F(ContrailApi, AFieldIsFoundWhateverItsCase) {
  api.hold(joined(domain(), {property("domain:d", "virtual-dns-data", "x")}));
  EXPECT_EQ(ask_about_all(options(), joined(domain(), {property("domain:d", "virtual-DNS-data")})).gone,
            Items{});
}

TEST_F(ContrailApi, AReplyOfTheWrongShapeIsNoAnswer) {
  const Items all = mock::generate(100);
  api.hold(all);
  for (const auto& [from, to] : {std::pair{R"(_refs":[)", R"(_refs":"x","ignored":[)"},
                                 {R"("parent_uuid":)", R"("parent_uuid":7,"ignored":)"},
                                 {R"("fq_name":)", R"("fq-name":)"},
                                 {R"({"projects":)", R"({"project_list":)"},
                                 {R"({"count":)", R"({"total":)"},
                                 {R"({"virtual-networks":)", "<html>"}}) {
    const ScriptedServer spoiling =
        proxy([before = std::string{from}, after = to](const http::Request&, http::Reply& reply) {
          const std::size_t at = reply.body.find(before);
          if (at != std::string::npos) reply.body.replace(at, before.size(), after);
        });
    const Verdicts said = ask_about_all({{spoiling.url()}}, all);
    EXPECT_EQ(said.gone, Items{}) << from;
    EXPECT_TRUE(mentions(said.reason, "is not what Contrail's API sends")) << from << said.reason;
  }
}

TEST_F(ContrailApi, OnlyTheApisOwn404SaysThatANameIsGone) {
  api.hold(domain());
  const ScriptedServer without_that_path = proxy([](const http::Request& request, http::Reply& reply) {
    if (request.target == "/fqname-to-id") reply = {404, {}, "Not found: '/fqname-to-id'"};
  });
  const Verdicts said = ask_about_all({{without_that_path.url()}}, joined(domain(), project("p", {2, 2})));
  EXPECT_EQ(said.gone, Items{});
  EXPECT_TRUE(mentions(said.reason, "HTTP 404: Not found")) << said.reason;
}

TEST_F(ContrailApi, AnObjectIsUnattachedOnlyWhileNothingRefersToIt) {
  const db::Item machine = id_perms("virtual-machine:vm", {5, 5});
  const db::Item reference = link("domain:d", "virtual-machine:vm", "domain-virtual-machine");
  const Items all = joined(domain(), {machine, reference});
  api.hold(all);
  EXPECT_EQ(ask_about_all(options(), all).unattached, Items{});
  EXPECT_EQ(lacking_from(joined(domain(), {reference}), options()).value(),
            std::set<std::string>{"virtual-machine:vm"});

  api.hold(joined(domain(), {machine}));
  EXPECT_EQ(ask_about_all(options(), all).unattached, Items{machine});
  EXPECT_EQ(lacking_from(domain(), options()).value(), std::set<std::string>{});
}

TEST_F(ContrailApi, ListsWhatAServerLacks) {
  const Items all = mock::generate(2000);
  api.hold(all);
  std::set<std::string> expected;
  for (const db::Item& item : without(all, mock::generate(1500))) {
    if (item.metadata.name == "id-perms") expected.insert(to_string(item.node));
  }
  EXPECT_EQ(lacking_from(mock::generate(1500), options()).value(), expected);
  EXPECT_EQ(lacking_from(mock::generate(1500), options(), 20)->size(), 20U);
  EXPECT_EQ(lacking_from(all, options()).value(), std::set<std::string>{});
}

TEST_F(ContrailApi, NoRequestHasOverAThousandUuids) {
  Items all = domain();
  for (std::uint64_t number = 0; number < 1100; ++number)
    all.push_back(id_perms("project:d:" + std::to_string(number), {2, number}));
  api.hold(domain());
  EXPECT_EQ(ask_about_all(options(), all).gone.size(), 1100U);
  EXPECT_EQ(api.counters().most_uuids, 1000U);
  EXPECT_LT(api.counters().requests, 15U);
}

TEST_F(ContrailApi, FailsOverAndStaysWithTheOneThatAnswers) {
  mock::ContrailApi first;
  first.inject(ApiFault::hang);
  api.hold(domain());
  const auto truth = contrail_api({.urls = {first.url(), api.url()}, .timeout = 1s});
  const Items all = joined(domain(), project("p", {2, 2}));
  for (int round = 0; round < 2; ++round) EXPECT_EQ(ask_about(*truth, all, all).gone.size(), 2U);
  EXPECT_EQ(first.counters().requests, 1U);
}

TEST_F(ContrailApi, ARequestToStopEndsAQuestion) {
  api.inject(ApiFault::hang);
  std::stop_source stop;
  auto answer = std::async([&] {
    return contrail_api({.urls = {api.url()}, .timeout = 1h})->what_is_lacking({}, 1, stop.get_token());
  });
  ASSERT_TRUE(eventually([&] { return api.counters().requests == 1; }));
  stop.request_stop();
  EXPECT_FALSE(answer.get());
}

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

}  // namespace
}  // namespace ifmap_v1::test
