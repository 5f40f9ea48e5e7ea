// Values, and whole graphs, put to Contrail's API, with the quirks of its releases.

#include <boost/algorithm/string/replace.hpp>
#include <boost/json.hpp>

#include "ifmap/mock/contrail_api.hpp"
#include "tests/support/api.hpp"

namespace ifmap_v1::test {
namespace {

db::Item with_xml(db::Item item, const std::string& content) {
  item.metadata.value.content = content;
  return item;
}

class ApiComparison : public testing::Test {
 protected:
  ApiComparison() {
    for (std::uint64_t number = 0; number < 40; ++number)
      all = joined(all, project("p" + std::to_string(number), {2, number}));
    api.hold(all);
  }

  [[nodiscard]] std::vector<Currency> currency_of(const Items& items, const Items& in_graph) const {
    db::Graph graph;
    resync(graph, in_graph);
    return contrail_api({{api.url()}})->which_are_current(items, graph.read(), {}).value();
  }

  Items all = domain();
  mock::ContrailApi api;
};

TEST_F(ApiComparison, AGraphThatIsCurrentHasNoDiscrepancy) {
  api.hold(mock::generate(5000));
  EXPECT_EQ(compare_with({{api.url()}}, mock::generate(5000)), Compared{});
  EXPECT_LE(api.counters().most_uuids, 250U);
  EXPECT_EQ(compare_with({{api.url()}}, mock::generate(4000), 20).lacking.size(), 20U);
  api.hold(mock::generate(4000));
  EXPECT_EQ(compare_with({{api.url()}}, mock::generate(5000), 5000).deleted,
            without(mock::generate(5000), mock::generate(4000)));
  EXPECT_EQ(compare_with({{api.url()}}, mock::generate(5000), 20).deleted.size(), 20U);
}

TEST_F(ApiComparison, EachKindOfMissedChangeIsFound) {
  const db::Item rule = property("project:d:p1", "rule");
  const db::Item data = link("domain:d", "virtual-machine:m", "domain-virtual-machine");
  const db::Item reference = link("domain:d", "virtual-machine:n", "domain-virtual-machine");
  const Items shared = joined(all, {id_perms("virtual-machine:m", {5, 5})});
  const Items edited{with_xml(rule, "<action>pass</action>"), with_xml(data, "<vlan>1</vlan>"),
                     id_perms("project:d:again", {3, 1})};
  const Items deleted = joined(project("deleted", {4, 4}), {property("project:d:p2", "note", "x")});
  const Items lacking{property("project:d:p3", "note", "y"), reference};
  api.hold(joined(joined(joined(shared, lacking), project("again", {3, 2})),
                  {with_xml(rule, "<action>deny</action>"), with_xml(data, "<vlan>2</vlan>"),
                   id_perms("virtual-machine:n", {5, 6})}));
  const Items on_server = joined(joined(joined(shared, edited), deleted), {project("again", {}).front()});
  EXPECT_EQ(compare_with({{api.url()}}, on_server),
            (Compared{sorted(deleted), sorted(edited), sorted(lacking)}));
}

TEST_F(ApiComparison, ItChoosesBetweenTwoValues) {
  const db::Item deny = with_xml(property("project:d:p1", "rule"), "<action>deny</action>");
  const db::Item pass = with_xml(deny, "<action>pass</action>");
  const db::Item with_a_default = with_xml(deny, "<action>deny</action><log>false</log>");
  const Items added = project("new", {3, 3});
  const Items deleted = project("deleted", {4, 4});
  api.hold(joined(joined(all, added), {deny}));
  using enum Currency;
  EXPECT_EQ(currency_of(joined(joined({with_a_default}, added), deleted), joined(all, {pass})),
            (std::vector{current, current, current, outdated, outdated}));
  EXPECT_EQ(currency_of({pass}, joined(all, {deny})), std::vector{outdated});
  EXPECT_EQ(currency_of({with_a_default}, joined(all, {deny})), std::vector{not_compared});
}

TEST_F(ApiComparison, WhatAHealthyServerMayLackIsNoDiscrepancy) {
  api.hold(joined(all, {property("project:d:p1", "perms2", "x"),
                        property("project:d:p1", "access-control-list-hash", "1"),
                        id_perms("virtual-machine:unattached", {5, 5})}));
  EXPECT_EQ(compare_with({{api.url()}}, all), Compared{});
}

TEST_F(ApiComparison, APasswordThatTheApiMasksIsNotCompared) {
  const auto login = [](const std::string& user, const std::string& password) {
    return with_xml(property("project:d:p1", "physical-router-user-credentials"),
                    "<username>" + user + "</username><password>" + password + "</password>");
  };
  api.hold(joined(all, {login("root", "**Password Hidden**")}));
  EXPECT_EQ(compare_with({{api.url()}}, joined(all, {login("root", "s3cret")})), Compared{});
  EXPECT_EQ(compare_with({{api.url()}}, joined(all, {login("other", "s3cret")})).edited.size(), 1U);
}

TEST_F(ApiComparison, AReferenceThatOnlyTheOlderEndStillShowsIsGone) {
  const auto modified = [](const std::string& node, std::uint64_t low, const std::string& time) {
    db::Item item = id_perms(node, {2, low});
    item.metadata.value.content += "<last-modified>2026-01-01T00:00:" + time + "</last-modified>";
    return item;
  };
  const db::Item peering = link("project:d:p1", "project:d:p2", "project-project");
  for (const auto& [time_of_the_far_end, is_gone] :
       {std::pair{"05.5", false}, {"10.6", false}, {"30.0", true}}) {
    api.hold(joined(all, {modified("project:d:p1", 1, "10.5"),
                          modified("project:d:p2", 2, time_of_the_far_end), peering}));
    EXPECT_EQ(ask_about(*contrail_api({{api.url()}}), {peering}, all).gone.size(), is_gone ? 1U : 0U)
        << time_of_the_far_end;
  }
}

/// Takes the project p7 out of every listing.
void hide_one(const http::Request& request, http::Reply& reply) {
  if (request.target != "/list-bulk-collection" || !reply.body.starts_with(R"({"projects":[)")) return;
  boost::json::value body = boost::json::parse(reply.body);
  boost::json::array& listed = body.at("projects").as_array();
  const auto is_it = [](const boost::json::value& each) { return mentions(serialize(each), R"("p7")"); };
  listed.erase(std::ranges::remove_if(listed, is_it).begin(), listed.end());
  reply.body = serialize(body);
}

TEST_F(ApiComparison, OneHiddenObjectHoldsUpNothingElse) {
  const ScriptedServer hiding = proxy_of(api.url(), hide_one);
  EXPECT_EQ(lacking_from(all, {{hiding.url()}}).value(), std::set<std::string>{});
  EXPECT_EQ(compare_with({{hiding.url()}}, all), Compared{});

  api.hold(joined(domain(), project("p7", {2, 7})));
  const Verdicts said = ask_about_all({{hiding.url()}}, all);
  EXPECT_EQ(said.unknown, sorted(project("p7", {2, 7})));
  EXPECT_EQ(said.gone.size(), 78U);
}

TEST_F(ApiComparison, AnApiWithoutLoginsIsAskedAsAnAdministrator) {
  const ScriptedServer of_2_20 = proxy_of(api.url(), [](const http::Request& request, http::Reply& reply) {
    if (request.header("X-API-Role") != "admin") hide_one(request, reply);
  });
  EXPECT_EQ(ask_about_all({{of_2_20.url()}}, all).unknown, Items{});
}

TEST_F(ApiComparison, ACountThatStillHasADeletedObjectBlocksNothing) {
  const ScriptedServer stale = proxy_of(api.url(), [](const http::Request& request, http::Reply& reply) {
    if (mentions(request.body, "obj_uuids"))
      boost::replace_all(reply.body, R"({"count":0})", R"({"count":1})");
  });
  api.hold(domain());
  EXPECT_EQ(ask_about_all({{stale.url()}}, all).gone.size(), 80U);
}

TEST_F(ApiComparison, AnObjectThatSpoilsItsListingIsSingledOut) {
  const ScriptedServer choking = proxy_of(api.url(), [](const http::Request& request, http::Reply& reply) {
    if (mentions(request.body, "detail") && mentions(reply.body, R"("p7")"))
      reply = {500, {}, "Internal Server Error"};
  });
  const Items deleted = project("deleted", {4, 4});
  EXPECT_EQ(compare_with({{choking.url()}}, joined(all, deleted)), Compared{sorted(deleted)});
  const Verdicts said = ask_about_all({{choking.url()}}, all);
  EXPECT_EQ(said.unknown, sorted(project("p7", {2, 7})));
  EXPECT_PRED2(mentions, said.reason, "HTTP 500");
}

TEST_F(ApiComparison, AnObjectThatCannotBeReadCountsOnce) {
  const ScriptedServer choking = proxy_of(api.url(), [](const http::Request& request, http::Reply& reply) {
    for (const char* name : {R"("p7")", R"("p8")", R"("p9")", R"("p10")"}) {
      if (mentions(request.body, "detail") && mentions(reply.body, name)) reply = {500, {}, "Error"};
    }
  });
  const Items deleted = project("deleted", {4, 4});
  EXPECT_EQ(compare_with({{choking.url()}}, joined(all, deleted)), Compared{sorted(deleted)});
}

TEST_F(ApiComparison, ATypeThatFailsIsADoubtHoweverSmall) {
  all = joined(all, {id_perms("network-policy:d:p1:n", {7, 7}),
                     link("project:d:p1", "network-policy:d:p1:n", "project-network-policy")});
  api.hold(all);
  const ScriptedServer failing = proxy_of(api.url(), [](const http::Request& request, http::Reply& reply) {
    if (mentions(request.body, "detail") && mentions(request.body, "network-policy")) reply = {400, {}, "No"};
  });
  EXPECT_PRED2(mentions, compare_with({{failing.url()}}, all).problem, "HTTP 400");
}

TEST_F(ApiComparison, AnUnknownTypeSpoilsNoOtherThoughItIsABadRequest) {
  const ScriptedServer of_3_0 = proxy_of(api.url(), [](const http::Request& /*request*/, http::Reply& reply) {
    if (reply.body.starts_with("Resource type")) reply.status = 400;
  });
  const Items deleted = project("deleted", {4, 4});
  EXPECT_EQ(
      ask_about_all({{of_3_0.url()}}, joined(joined(all, deleted), {id_perms("widget:w", {6, 6})})).gone,
      sorted(deleted));
}

TEST_F(ApiComparison, NoFaultPassesForAgreementOrForADelete) {
  using enum mock::ApiFault;
  for (const mock::ApiFault fault : {down, error, not_found, filtered, other_cluster}) {
    api.inject(fault);
    const Compared found = compare_with({{api.url()}}, all);
    EXPECT_NE(found.problem, "");
    EXPECT_EQ(found.deleted, Items{});
  }
}

}  // namespace
}  // namespace ifmap_v1::test
