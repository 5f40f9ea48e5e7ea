// Against what Contrail's real API server has said. The recordings are not ours to ship, so these tests are
// skipped unless IFMAP_TEST_DATA (see docs/development.md) holds them.

#include <fstream>

#include <boost/algorithm/string/replace.hpp>
#include <boost/json.hpp>

#include "base/json_fields.hpp"
#include "ifmap/contrail/translator.hpp"
#include "ifmap/snapshot.hpp"
#include "tests/support/api.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/replies.hpp"
#include "tests/support/scratch.hpp"

namespace ifmap_v1::test {
namespace {

std::filesystem::path api_recordings() { return data_directory() / "contrail-api"; }

Items recorded_items(const std::string& file) {
  return contents(read_files({api_recordings() / file}).value().graph);
}

/// The reply in a file that has one exchange a line.
http::Reply recorded_reply(const std::string& file, const std::string& name) {
  std::ifstream lines{api_recordings() / file};
  for (std::string line; std::getline(lines, line);) {
    const boost::json::value exchange = boost::json::parse(line);
    if (exchange.at("case") == name.c_str())
      return {exchange.at("status").to_number<unsigned>(), {}, std::string{exchange.at("body").as_string()}};
  }
  throw std::invalid_argument{"no exchange is named " + name};
}

/// Answers from the whole listings of one moment, by picking out the objects that are asked for.
class RecordedListings {
 public:
  explicit RecordedListings(const std::string& moment) : directory_{api_recordings() / moment} {}

  http::Reply operator()(const http::Request& request) const {
    if (request.target == "/") return {200, {}, file_text(api_recordings() / "before/home.json")};
    const boost::json::value body = boost::json::parse(request.body);
    const std::string type{body.at("type").as_string()};
    if (request.target == "/fqname-to-id") return find_name(type, body.at("fq_name"));

    const boost::json::value& uuids = field(body, "obj_uuids");
    const bool is_detailed = field(body, "detail") == true;
    boost::json::array chosen;
    for (boost::json::value each : listing(is_detailed ? "detail" : "plain", type)) {
      boost::json::object& object = (is_detailed ? each.at(type) : each).as_object();
      if (uuids.is_string() && !mentions(uuids.get_string(), object.at("uuid").as_string())) continue;
      if (field(body, "fields").is_string()) add_back_references(object, body.at("fields").as_string());
      chosen.push_back(std::move(each));
    }
    boost::json::object reply{{type + "s", chosen}};
    if (field(body, "count") == true) reply[type + "s"] = boost::json::object{{"count", chosen.size()}};
    return {200, {}, boost::json::serialize(reply)};
  }

 private:
  [[nodiscard]] boost::json::array listing(const std::string& kind, const std::string& type) const {
    const std::filesystem::path file = directory_ / kind / (type + "s.json");
    if (!std::filesystem::exists(file)) return {};
    return boost::json::parse(file_text(file)).at(type + "s").as_array();
  }

  [[nodiscard]] http::Reply find_name(const std::string& type, const boost::json::value& name) const {
    for (const boost::json::value& object : listing("plain", type)) {
      if (object.at("fq_name") == name) return {200, {}, boost::json::serialize(object)};
    }
    return recorded_reply("cases.jsonl", "fqname-to-id: missing");
  }

  /// Only objects without children are asked for theirs, so any mention of the UUID is a reference.
  void add_back_references(boost::json::object& object, std::string_view fields) const {
    for (const std::filesystem::path& file : std::filesystem::directory_iterator{directory_ / "detail"}) {
      std::string name = boost::replace_all_copy(file.stem().string(), "-", "_");
      name.replace(name.size() - 1, 1, "_back_refs");
      const std::string text = file_text(file);
      const std::string reference = R"(, "uuid": )" + boost::json::serialize(object.at("uuid")) + "}";
      if (mentions(fields, name) && mentions(text, reference))
        object[name] = boost::json::array{"some object"};
    }
  }

  std::filesystem::path directory_;
};

class ContrailApiRecordings : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(api_recordings())) GTEST_SKIP() << "no recordings in " << api_recordings();
  }

  /// Every item that could be made of the nodes and the names in `items`, with the UUIDs that those have.
  static Items all_conceivable(const Items& items) {
    std::map<std::string, std::set<db::NodeId>> nodes;
    std::set<std::tuple<std::string, std::string, std::string>> kinds;
    for (const db::Item& item : items) {
      nodes[item.node.type].insert(item.node);
      if (item.peer) nodes[item.peer->type].insert(*item.peer);
      kinds.emplace(item.node.type, item.peer ? item.peer->type : "", item.metadata.name);
    }
    std::set<db::Item> conceivable;
    for (const auto& [type, peer_type, name] : kinds) {
      for (const db::NodeId& node : nodes[type]) {
        if (peer_type.empty()) conceivable.insert({node, std::nullopt, contrail_metadata(name)});
        for (const db::NodeId& peer : nodes[peer_type])
          conceivable.insert({std::min(node, peer), std::max(node, peer), contrail_metadata(name)});
      }
    }
    return {conceivable.begin(), conceivable.end()};
  }
};

TEST_F(ContrailApiRecordings, TheItemsThatExistAreThoseOfTheSnapshot) {
  const Items conceivable = all_conceivable(recorded_items("before/snapshot.xml"));
  for (const std::string moment : {"before", "after"}) {
    const Items snapshot = recorded_items(moment + "/snapshot.xml");
    ASSERT_EQ(without(snapshot, conceivable), Items{});
    const ScriptedServer api{RecordedListings{moment}};
    const Verdicts said = ask_about(*contrail_api({{api.url()}}), conceivable, snapshot);
    EXPECT_EQ(said.gone, without(conceivable, snapshot)) << moment;
    EXPECT_EQ(said.unknown, Items{}) << said.reason;
    EXPECT_GT(said.gone.size(), snapshot.size());
  }
}

TEST_F(ContrailApiRecordings, TheTranslatorGivesTheSnapshotsItemsAndValues) {
  for (const std::string moment : {"before", "after"}) {
    Items translated;
    for (const std::filesystem::path& file :
         std::filesystem::directory_iterator{api_recordings() / moment / "detail"}) {
      const std::string plural = file.stem();
      const std::string type = plural.substr(0, plural.size() - 1);
      const boost::json::value listing = boost::json::parse(file_text(file));
      for (const boost::json::value& each : listing.at(plural).as_array())
        translated = joined(translated, contrail::items_of(type, each.at(type)));
    }
    std::erase_if(translated, [](const db::Item& item) { return item.metadata.name == "perms2"; });
    const Items snapshot = recorded_items(moment + "/snapshot.xml");
    EXPECT_EQ(without(snapshot, translated), Items{});
    EXPECT_EQ(without(translated, snapshot), Items{});
    const ScriptedServer api{RecordedListings{moment}};
    EXPECT_EQ(compare_with({{api.url()}}, snapshot), Compared{});
  }
}

TEST_F(ContrailApiRecordings, AComparisonFindsWhatHasChanged) {
  const Items before = recorded_items("before/snapshot.xml");
  const ScriptedServer api{RecordedListings{"after"}};
  const Compared found = compare_with({{api.url()}}, before);
  EXPECT_EQ(found.deleted, without(before, recorded_items("after/snapshot.xml")));
  const auto is_the_new_uuid = [](const db::Item& item) {
    return item.node.name.ends_with(":db") && item.metadata.name == "id-perms";
  };
  EXPECT_TRUE(std::ranges::any_of(found.edited, is_the_new_uuid));
}

TEST_F(ContrailApiRecordings, WhatIrondNeverSendsIsUnattached) {
  const Items embedded = recorded_items("before/snapshot.xml");
  const Items irond = recorded_items("before/snapshot-irond.xml");
  const ScriptedServer api{RecordedListings{"before"}};
  EXPECT_EQ(ask_about_all({{api.url()}}, embedded).unattached, without(embedded, irond));
  EXPECT_EQ(ask_about_all({{api.url()}}, irond).unattached, without(irond, embedded));
  EXPECT_EQ(lacking_from(irond, {{api.url()}}).value(), std::set<std::string>{});
  EXPECT_EQ(lacking_from(embedded, {{api.url()}}).value(), std::set<std::string>{});
  EXPECT_TRUE(
      lacking_from(recorded_items("after/snapshot.xml"), {{api.url()}})->contains("virtual-machine:vm2"));
}

TEST_F(ContrailApiRecordings, TheAuditDeletesExactlyWhatTheApiNoLongerHas) {
  const Items before = recorded_items("before/snapshot.xml");
  const Items after = recorded_items("after/snapshot.xml");
  for (const std::string moment : {"after", "before"}) {
    mock::Server server{{.dialect = mock::Dialect::embedded}};
    server.publish(before);
    std::atomic<bool> has_restarted = false;
    const ScriptedServer api{[&](const http::Request& request) {
      return RecordedListings{has_restarted ? moment : "before"}(request);
    }};
    WatchedClient client{asking(api.url(), options_for({&server}))};
    ASSERT_TRUE(client.reaches(State::synced, server, "truth"));

    has_restarted = true;
    server.restart(after);
    ASSERT_TRUE(client.reaches(State::synced, server, moment == "after" ? "truth" : "graph"));
    EXPECT_EQ(without(client.items(), after), moment == "after" ? Items{} : without(before, after));
    EXPECT_EQ(client.committed().deleted, moment == "after" ? without(before, after).size() : 0);
  }
}

TEST_F(ContrailApiRecordings, NoRecordedRefusalIsTakenForGone) {
  const Items items = recorded_items("before/snapshot.xml");
  struct Case {
    std::string file, name, replaces, reason;
  };
  for (const Case& each : std::vector<Case>{
           {"cases.jsonl", "bulk: unknown type", "detail", "not found"},
           {"cases.jsonl", "bulk: deleted, RabbitMQ not yet delivered, detail", "detail", "Unknown id"},
           {"cases.jsonl", "bulk: obj_uuids null", "detail", "HTTP 500"},
           {"cases.jsonl", "bulk: one unknown UUID, detail", "detail", "admin role"},
           {"auth-cloud-admin.jsonl", "no token: bulk", "detail", "HTTP 401"},
           {"auth-cloud-admin.jsonl", "member of blue: bulk", "detail", "admin role"},
           {"cases.jsonl", "fqname-to-id: unknown type", "fq_name", "not found"},
           {"cases.jsonl", "fqname-to-id: prefix of several route targets", "fq_name", "HTTP 500"},
           {"auth-rbac.jsonl", "member of blue, with a rule: read of hidden", "fq_name", "not visible"},
           {"auth-rbac.jsonl", "member of blue, with a rule: fqname-to-id of red", "fq_name",
            "admin role"}}) {
    // In `after` the network db has a new UUID, so it is looked up by its name.
    const ScriptedServer api{[&](const http::Request& request) {
      const bool is_replaced =
          mentions(request.body, each.replaces) && mentions(request.body, R"("virtual-network")");
      return is_replaced ? recorded_reply(each.file, each.name) : RecordedListings{"after"}(request);
    }};
    const Items asked{property("virtual-network:default-domain:red:db", "display-name"),
                      property("virtual-network:default-domain:red:web", "display-name")};
    const Verdicts said = ask_about(*contrail_api({{api.url()}}), asked, items);
    EXPECT_EQ(said.gone, Items{}) << each.name;
    EXPECT_TRUE(mentions(said.reason, each.reason)) << each.name << ": " << said.reason;
  }
}

}  // namespace
}  // namespace ifmap_v1::test
