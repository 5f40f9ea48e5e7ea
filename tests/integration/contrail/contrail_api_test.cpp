// The questions to Contrail's API, one by one, against the mock.

#include "ifmap/mock/contrail_api.hpp"

#include <future>
#include <random>

#include "tests/support/api.hpp"

namespace ifmap_v1::test {
namespace {

using mock::ApiFault;

class ContrailApi : public testing::Test {
 protected:
  [[nodiscard]] ContrailApiOptions options() const { return {{api.url()}}; }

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
    const ScriptedServer mangling = proxy_of(api.url(), [](const http::Request& request, http::Reply& reply) {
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
    const ScriptedServer spoiling = proxy_of(
        api.url(), [before = std::string{from}, after = to](const http::Request&, http::Reply& reply) {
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
  const ScriptedServer without_that_path =
      proxy_of(api.url(), [](const http::Request& request, http::Reply& reply) {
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

}  // namespace
}  // namespace ifmap_v1::test
