// Checks against files from real servers and from Contrail's tests. They are not ours to ship, so these tests
// are skipped unless IFMAP_TEST_DATA (see docs/development.md) holds them.

#include <cstdlib>
#include <map>

#include <gtest/gtest.h>

#include "ifmap/contrail_share.hpp"
#include "ifmap/db/local.hpp"
#include "ifmap/protocol/replica.hpp"
#include "ifmap/protocol/requests.hpp"
#include "ifmap/snapshot.hpp"
#include "tests/support/items.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/replies.hpp"
#include "tests/support/scratch.hpp"

namespace ifmap_v1::test {
namespace {

namespace fs = std::filesystem;
using db::Counts;
using Standing = protocol::MarkerWatch::Standing;

class Recordings : public testing::Test {
 protected:
  void SetUp() override {
    if (!fs::exists(data() / "irond")) GTEST_SKIP() << "no recordings in " << data();
  }

  static fs::path data() { return data_directory(); }

  static Read read(const fs::path& recording) {
    const std::string text = file_text(recording);
    return read_reply(text.substr(text.find("<?xml", text.find("<<<<<<<< RESPONSE"))), 100, {.window = 1});
  }

  /// `name` is the start of a path, such as "stock/07".
  static Read recorded(const std::string& name) {
    const fs::path start = data() / "irond" / name;
    for (const fs::path& file : fs::directory_iterator{start.parent_path()}) {
      if (file.string().starts_with(start.string())) return read(file);
    }
    throw std::runtime_error{"no recording " + name};
  }

  db::Difference apply(const std::string& name) {
    const Read reply = recorded(name);
    reply.reply.check();
    for (const Entry& entry : reply.entries) replica_.apply(entry);
    return replica_.stage.commit();
  }

  [[nodiscard]] Counts counts() const { return graph_.read().counts(); }
  [[nodiscard]] const db::Graph& graph() const { return graph_; }
  [[nodiscard]] const protocol::MarkerWatch& marker() const { return replica_.marker; }
  [[nodiscard]] std::vector<db::Metadata> network() const {
    const db::View view = graph_.read();
    return view.find("virtual-network", "d:p:vn").value().properties();
  }

 private:
  db::Graph graph_;
  protocol::Replica replica_{graph_, config_root()};
};

TEST_F(Recordings, ContrailsFilesGiveTheCountsInTheirReadme) {
  std::istringstream readme{file_text(data() / "contrail/README.md")};
  int rows = 0;
  for (std::string line; std::getline(readme, line) && !line.starts_with("## ");) {
    if (!line.starts_with("| ") || line.starts_with("| Applied")) continue;
    std::erase(line, ',');
    std::istringstream cells{line.substr(2)};
    std::vector<fs::path> files;
    std::string word;
    while (cells >> word && word != "|") {
      if (word != "then") files.push_back(data() / "contrail" / word);
    }
    Counts expected;
    cells >> expected.nodes >> word >> expected.properties >> word >> expected.links;
    EXPECT_EQ(read_files(files).value().graph.read().counts(), expected) << line;
    ++rows;
  }
  EXPECT_EQ(rows, 20);
}

TEST_F(Recordings, EachVRouterGetsTheSubgraphThatContrailsTestsAssert) {
  Snapshot snapshot = read_files({data() / "contrail/cli2_vn3_vm6_np2_add.xml"}).value();
  const auto share_of = [&](const std::string& host, const std::vector<const char*>& machines) {
    const db::NodeId router{"virtual-router",
                            "default-global-system-config:" + host + ".contrail.juniper.net"};
    std::map<std::string, int> counts;
    const db::Feed feed = snapshot.graph.subscribe_subgraph(
        {router,
         {{"virtual-router", {"virtual-router-virtual-machine"}},
          {"virtual-machine", {"virtual-machine-interface-virtual-machine"}},
          {"virtual-machine-interface", {"virtual-machine-interface-virtual-network"}}}},
        [&](const db::Changes& changes) {
          for (const db::Change& change : changes) {
            if (const auto* node = std::get_if<db::NodeChange>(&change)) ++counts[node->id.type];
          }
        });
    for (const char* uuid : machines) {
      db::Local{snapshot.graph}.add(
          {router, db::Uuid::parse(uuid), contrail_metadata("virtual-router-virtual-machine")});
    }
    snapshot.graph.wait_for_callbacks();
    return std::vector{counts["virtual-network"], counts["virtual-machine"],
                       counts["virtual-machine-interface"], counts["network-policy"]};
  };
  EXPECT_EQ(
      share_of("a1s27", {"7285b8b4-63e7-4251-8690-bbef70c2ccc1", "98e60d70-460a-4618-b334-1dbd6333e599",
                         "7e87e01a-6847-4e24-b668-4a1ad24cef1c", "34a09a89-823a-4934-bf3d-f2cd9513e121"}),
      (std::vector{2, 4, 4, 0}));
  EXPECT_EQ(
      share_of("a1s28", {"2af8952f-ee66-444b-be63-67e8c6efaf74", "9afa046f-743c-42e0-ab63-2786a81d5731"}),
      (std::vector{1, 2, 2, 0}));
}

TEST_F(Recordings, ContrailsShareHasTheLinksThatAreNotFollowedToo) {
  Snapshot snapshot = read_files({data() / "contrail/cli2_vn3_vm6_np2_add.xml"}).value();
  db::Walk walk = contrail_share("default-global-system-config:a1s27.contrail.juniper.net");
  for (const char* uuid : {"7285b8b4-63e7-4251-8690-bbef70c2ccc1", "98e60d70-460a-4618-b334-1dbd6333e599",
                           "7e87e01a-6847-4e24-b668-4a1ad24cef1c", "34a09a89-823a-4934-bf3d-f2cd9513e121"}) {
    db::Local{snapshot.graph}.add(
        {walk.start, db::Uuid::parse(uuid), contrail_metadata("virtual-router-virtual-machine")});
  }
  const auto count_links = [&] {
    std::ptrdiff_t links = 0;
    const db::Feed feed = snapshot.graph.subscribe_subgraph(walk, [&](const db::Changes& changes) {
      links = std::ranges::count_if(
          changes, [](const db::Change& change) { return std::holds_alternative<db::LinkChange>(change); });
    });
    snapshot.graph.wait_for_callbacks();
    return links;
  };
  EXPECT_EQ(count_links(), 28);
  walk.all_links = false;
  EXPECT_EQ(count_links(), 23);
}

TEST_F(Recordings, SmallDifferencesInValuesAreChanges) {
  db::Graph graph;
  resync(graph, contents(read_files({data() / "contrail/crc.xml"}).value().graph));
  const db::Difference difference =
      resync(graph, contents(read_files({data() / "contrail/crc1.xml"}).value().graph));
  EXPECT_GT(difference.changed, 0U);
  EXPECT_EQ(difference.added + difference.deleted, 0U);
}

TEST_F(Recordings, EveryReplyIsReadAndExactlyTheErrorsAreErrors) {
  int replies = 0;
  for (const fs::path& file : fs::recursive_directory_iterator{data() / "irond"}) {
    const std::string name = file.filename();
    const bool has_no_xml = name.starts_with("51-") || name.starts_with("61-");  // HTTP 401, and gzip.
    if (file.extension() != ".http" || has_no_xml) continue;
    const std::string text = file_text(file);
    const std::size_t error = text.find("<errorResult errorCode=\"");
    const Result<protocol::Reply> reply = read(file).reply;
    ASSERT_EQ(static_cast<bool>(reply), error == std::string::npos) << file;
    if (!reply) {
      const std::size_t code = text.find('"', error) + 1;
      EXPECT_EQ(reply.error().code, text.substr(code, text.find('"', code) - code)) << file;
    }
    ++replies;
  }
  EXPECT_GT(replies, 90);
}

TEST_F(Recordings, SessionRepliesAreToldApart) {
  EXPECT_EQ(recorded("stock/01").reply->session_id, "788583569-1218624337-628075826-636633493");
  EXPECT_EQ(recorded("stock/46").reply->element, "endSessionResult");
  EXPECT_EQ(recorded("stock/75").reply.error().code, "Failure");
  EXPECT_EQ(recorded("juniper/75").reply->element, "newSessionResult");
  EXPECT_FALSE(recorded("stock/69").reply->has_snapshot);
}

TEST_F(Recordings, AJustRestartedServerSendsAValidSnapshotOfNothing) {
  for (const char* name : {"stock/04", "juniper/04"}) {
    EXPECT_TRUE(recorded(name).reply->has_snapshot);
    EXPECT_EQ(apply(name), db::Difference{});
  }
  apply("stock/06");
  EXPECT_EQ(counts(), (Counts{5, 5, 4}));
}

TEST_F(Recordings, BothBuildsGiveTheSameGraph) {
  apply("stock/07");
  EXPECT_EQ(apply("juniper/07"), db::Difference{});
  EXPECT_EQ(counts(), (Counts{5, 5, 4}));
}

TEST_F(Recordings, RepublishingAndNotifyingChangeNothingAndBagsCollect) {
  apply("stock/07");
  EXPECT_EQ(apply("stock/08"), (db::Difference{.changed = 1}));
  EXPECT_EQ(apply("stock/09"), db::Difference{});
  EXPECT_EQ(apply("stock/10"), (db::Difference{.deleted = 1}));
  EXPECT_EQ(apply("stock/11"), db::Difference{});
  apply("stock/12");
  apply("stock/13");
  EXPECT_EQ(network().size(), 5U);
  apply("stock/14");
  EXPECT_EQ(network().size(), 1U);
}

TEST_F(Recordings, CuttingALinkDeletesWhatHungOnItAndTheLastValueWins) {
  apply("stock/07");
  apply("stock/16");
  EXPECT_EQ(counts().nodes, 2U);
  apply("stock/17");
  EXPECT_EQ(counts().nodes, 5U);
  apply("juniper/18");
  EXPECT_NE(network().at(0).value.content.find(">35<"), std::string::npos);
  apply("stock/19");
  EXPECT_TRUE(network().empty());
  apply("stock/20");
  EXPECT_NE(network().at(0).value.content.find(">39<"), std::string::npos);
  apply("stock/21");
  EXPECT_EQ(counts().nodes, 2U);
}

TEST_F(Recordings, LinkEndsComeInEitherOrder) {
  apply("stock/26");
  apply("stock/27");
  EXPECT_EQ(counts(), (Counts{2, 0, 2}));
  apply("stock/28");
  EXPECT_EQ(counts(), Counts{});
  apply("stock/30");
  EXPECT_EQ(counts(), (Counts{1, 0, 1}));
}

TEST_F(Recordings, IdentifiersNamesAndNamespacesSurvive) {
  apply("stock/32");
  EXPECT_EQ(counts(), (Counts{9, 0, 8}));
  apply("stock/35");
  apply("stock/36");
  const db::View view = graph().read();
  EXPECT_TRUE(view.find("access-request", "ar:1%ad") && view.find("identity", "username:Joe"));
  EXPECT_EQ(view.find("virtual-network", "d:p:é网😀 <&>\"' tab\tnl\nend")
                .value()
                .property("display-name")
                .value()
                .text(),
            "é网😀 <&>\"' <c> errorResult\r\n");
  const std::vector<db::Metadata> properties = view.find("domain", "d").value().properties();
  EXPECT_EQ(properties.at(0).xml_namespace, "urn:b");
  EXPECT_EQ(properties.at(1).xml_namespace, contrail_namespace);
}

TEST_F(Recordings, TheMarkerIsFollowedAndStaysOutOfTheGraph) {
  for (const std::string build : {"stock", "juniper"}) {
    EXPECT_EQ(apply(build + "/83"), db::Difference{});
    EXPECT_TRUE(marker().marker() == (Marker{"db1", 9}));
    apply(build + "/82");
    EXPECT_EQ(marker().standing(), Standing::withdrawn);
  }
}

TEST_F(Recordings, EveryRequestIsValidAgainstTheBaseSchema) {
  using namespace protocol;
  const Items items{
      property("n:a", "p", "<&>"), in_bag(link("ip-address:::1%red", "mac-address:aa:bb:cc:00:11:22", "l")),
      link("device:d", "access-request:r", "l"), link("identity:username:joe", "device:k%aik-name", "l"),
      marker_item({"prod", 1}, config_root())};
  const Query query{.follow = {{"ip-mac", standard_namespace}, {"l"}}};
  const Scratch scratch;
  for (const Request& request :
       {new_session(Extension::none), renew_session(), end_session(), subscribe("root", query), poll(),
        search(marker_query(config_root())), publish_updates(items, Lifetime::session),
        publish_updates(items, Lifetime::forever), publish_deletes(items), publish_notices(items),
        purge_publisher("p")}) {
    // The schema knows no SOAP, so the request is taken out of its envelope, with the declarations that it
    // needs.
    std::string xml = request.to_xml(request.operation == "newSession" ? "" : "1");
    const std::size_t declarations = xml.find(" xmlns:ifmap");
    const std::size_t body = xml.find("><env:Body>");
    const std::size_t after_name = xml.find(' ', body);
    xml = "<ifmap:" + std::string{request.operation} + xml.substr(declarations, body - declarations) +
          xml.substr(after_name, xml.find("</env:Body>") - after_name);
    const std::string command = "xmllint --noout --schema '" + (data() / "ifmap-base-2.0.xsd").string() +
                                "' '" + scratch.file("request.xml", xml).string() + "'";
    // NOLINTNEXTLINE(bugprone-command-processor,concurrency-mt-unsafe): the command is ours
    EXPECT_EQ(std::system(command.c_str()), 0) << xml;
  }
}

}  // namespace
}  // namespace ifmap_v1::test
