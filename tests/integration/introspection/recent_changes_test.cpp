#include <sstream>

#include "tests/support/inspected.hpp"

namespace ifmap_v1::test {
namespace {

class RecentChanges : public Inspected {
 protected:
  void SetUp() override {
    sync_with({link("config-root:root", "net:a", "has"), property("net:a", "mtu", "1500")});
  }

  /// Does something at the server, and waits for the client's commit.
  void commit(const std::function<void()>& action) {
    const db::Difference before = client.committed();
    action();
    ASSERT_TRUE(eventually([&] { return client.committed() != before; }));
    // The client's own thread tells of a commit just after it has counted it.
    std::ignore = client->pending_deletes(server.url(), {});
  }

  [[nodiscard]] boost::json::value newest() const { return json_at({"/changes"}).at_pointer("/changes/0"); }
};

TEST_F(RecentChanges, TheFirstGraphIsOneEntry) {
  const boost::json::value reply = json_at({"/changes"});
  EXPECT_EQ(reply.at("total"), 1);
  EXPECT_EQ(reply.at_pointer("/changes/0/event"), "commit");
  EXPECT_EQ(reply.at_pointer("/changes/0/items/added"), 2);
}

TEST_F(RecentChanges, SayWhatChangedWhenWhereAndByWhom) {
  Session alice = session_with(server, "alice");
  commit([&] { alice.publish(Items{property("net:a", "mtu", "9000")}).check(); });
  const boost::json::value change = newest();
  EXPECT_EQ(change.at("event"), "node_changed");
  EXPECT_EQ(change.at("node"), boost::json::parse(R"({"type":"net","name":"a"})"));
  EXPECT_EQ(change.at("fields"), boost::json::parse(R"([{"path":"mtu","before":"1500","after":"9000"}])"));
  EXPECT_EQ(change.at("server"), server.url().c_str());
  EXPECT_EQ(change.at("publisher"), "alice-1");
  EXPECT_GE(change.at("time").as_string(), json_at({"/changes"}).at("since").as_string());

  commit(
      [&] { session_with(server, "bob").publish(Items{link("net:a", "config-root:root", "also")}).check(); });
  EXPECT_EQ(newest().at("event"), "link_added");
  EXPECT_EQ(newest().at("publisher"), "bob-1");

  commit([&] { alice.remove(Items{link("config-root:root", "net:a", "also")}).check(); });
  EXPECT_EQ(newest().at("event"), "link_deleted");
  EXPECT_EQ(newest().at("publisher"), "bob-1") << "IF-MAP says whose item it was, not who deleted it";
}

TEST_F(RecentChanges, OneCommitMayHaveSeveralPublishers) {
  commit([&] {
    server.withdraw_marker();
    for (const std::string user : {"alice", "bob"})
      session_with(server, user).publish(Items{link("net:a", "vm:" + user, "has")}).check();
    server.mark({"prod", 8});
  });
  for (const std::string user : {"alice", "bob"}) {
    EXPECT_EQ(
        json_at({"/changes", {{"search", "vm:" + user}}}).at_pointer("/changes/0/publisher").as_string(),
        user + "-1");
  }
}

TEST_F(RecentChanges, NoOnePublishedWhatAnAuditDeleted) {
  commit([&] {
    server.restart(Items{link("config-root:root", "net:a", "has")});
    server.mark({"prod", 8});
  });
  EXPECT_EQ(newest().at("fields"), boost::json::parse(R"([{"path":"mtu","before":"1500","after":null}])"));
  EXPECT_TRUE(newest().at("publisher").is_null());
}

TEST_F(RecentChanges, ArePagedSearchedAndLimitedInTime) {
  for (int mtu = 0; mtu < 20; ++mtu)
    commit([&] { server.publish(Items{property("net:a", "mtu", "v" + std::to_string(mtu))}); });
  const std::vector<boost::json::value> all = all_at({"/changes"}, "changes");
  ASSERT_EQ(all.size(), 21U);
  EXPECT_EQ(all[0].at_pointer("/fields/0/after"), "v19");
  EXPECT_EQ(all[19].at_pointer("/fields/0/after"), "v0");
  EXPECT_EQ(json_at({"/changes", {{"search", "V19"}}}).at("total"), 1);
  EXPECT_EQ(json_at({"/changes", {{"search", "net:A"}}}).at("total"), 20);
  EXPECT_EQ(json_at({"/changes", {{"search", "node"}}}).at("total"), 0)
      << "only the graph's words are searched";
  EXPECT_EQ(json_at({"/changes", {{"seconds", "3600"}}}).at("total"), 21);
  EXPECT_EQ(json_at({"/changes", {{"seconds", "0"}}}).at("total"), 0);
  EXPECT_EQ(get("/changes?seconds=-1").status, 400U);
}

TEST_F(RecentChanges, AreBoundedAndSaySinceWhenTheyAreComplete) {
  const boost::json::value since_the_start = json_at({"/changes"}).at("since");
  for (int round = 0; round < 11; ++round) {
    Items links;
    for (int number = 0; number < 1200; ++number)
      links.push_back(link("config-root:root", "vm:" + std::to_string(number), "has", std::to_string(round)));
    commit([&] { server.publish(links); });
  }
  const boost::json::value reply = json_at({"/changes"});
  EXPECT_EQ(reply.at("total"), 10'000);
  EXPECT_NE(reply.at("since"), since_the_start);
  EXPECT_EQ(reply.at_pointer("/changes/0/items/changed"), 1200);
  EXPECT_EQ(reply.at_pointer("/changes/0/listed"), 1000);
}

TEST_F(RecentChanges, ALargeCommitListsItsDeletesFirstAndLeavesRoomForOthers) {
  const auto with_texts_of = [](char letter) {
    Items items;
    for (int number = 0; number < 1100; ++number) {
      const std::string node = "vm:" + std::to_string(number);
      items.push_back(link("config-root:root", node, "has"));
      for (const char name : std::string_view{"abcdefghijkl"})
        items.push_back(property(node, {name}, std::string(400, letter)));
    }
    return items;
  };
  commit([&] { server.publish(with_texts_of('x')); });
  commit([&] {
    Items items = with_texts_of('y');
    items.push_back(property("net:a", "mtu", "1500"));
    items.push_back(link("vm:1", "net:a", "uses"));
    server.restart(items);
    server.mark({"prod", 8});
  });
  EXPECT_EQ(json_at({"/changes", {{"search", "config-root:root"}}}).at_pointer("/changes/0/event"),
            "link_deleted");
  EXPECT_EQ(json_at({"/changes", {{"limit", "10000"}}}).at("changes").as_array().back().at("id"), 1);
}

TEST_F(RecentChanges, PrintAsTextWhateverTheGraphHolds) {
  commit([&] { server.publish(Items{property("net:a", "mtu", "9\n\u009b2J")}); });
  std::ostringstream text;
  remote.write_changes(text).check();
  EXPECT_TRUE(text.str().ends_with(R"(    mtu: 1500 -> 9\x0a\xc2\x9b2J)"
                                   "\n"))
      << text.str();
}

}  // namespace
}  // namespace ifmap_v1::test
