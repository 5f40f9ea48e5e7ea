// A tool's use of snapshots and formats in release 0.1.0.
#include "ifmap/snapshot.hpp"

#include <sstream>

#include <gtest/gtest.h>

#include "ifmap/mock/generator.hpp"
#include "ifmap/mock/server.hpp"
#include "ifmap/output.hpp"
#include "ifmap/printable.hpp"
#include "ifmap/selector.hpp"
#include "tests/released/numbered.hpp"

namespace ifmap::release_0_1_0::snapshots {
namespace {

using namespace std::chrono_literals;

static_assert(are_numbered_in_order(Format::json, Format::ndjson, Format::xml, Format::text, Format::tree,
                                    Format::dot, Format::count));
static_assert(are_numbered_in_order(DiffFormat::text, DiffFormat::json));

constexpr const char* dump = IFMAP_RELEASED "/0.1.0/files/dump.xml";

TEST(Released010Snapshot, Fields) {
  const db::NodeId root{"a", "b"};
  const Snapshot taken{db::Graph{}, root, "c", Marker{"d"}, true, "e", true};
  EXPECT_TRUE(taken.graph.read().counts().nodes == 0 && taken.root == root && taken.server == "c");
  EXPECT_TRUE(taken.marker == Marker{"d"} && taken.complete && taken.reason == "e" && taken.from_json);
  EXPECT_FALSE((Snapshot{db::Graph{}, root, "c", {}, true}.from_json));
  const OnProgress on_progress = [](const Progress&) {};
  const std::stop_source stop;
  const FetchOptions fetching{true, 1s, on_progress, stop.get_token()};
  EXPECT_TRUE(fetching.require_complete && fetching.timeout == 1s && fetching.on_progress &&
              fetching.stop.stop_possible());
  const ReadOptions reading{root, on_progress, {1}};
  EXPECT_TRUE(reading.root == root && reading.on_progress && reading.limits.max_item_size == 1);
  const Selector selector{{"a"}, "b", "c", 2};
  EXPECT_TRUE(selector.types.at(0) == "a" && selector.name == "b" && selector.around == "c" &&
              selector.depth == 2 && !selector.is_everything());
}

TEST(Released010Snapshot, Fetches) {
  mock::Server server;
  server.publish(mock::generate(10));
  server.mark();
  const ClientOptions options{
      .servers = {server.url()}, .user = "reader", .tls = {.pins = {server.certificate().pin}}};
  EXPECT_EQ(fetch(options)->graph.read().counts().items(), 10U);
  EXPECT_TRUE(fetch(options, {.require_complete = true, .timeout = 60s})->complete);
}

TEST(Released010Snapshot, WritesAndCompares) {
  const Snapshot whole = read_files({dump}).value();
  const Selector routers{.types = {"bgp-router"}};
  std::ostringstream out;
  write(out, whole, Format::count);
  EXPECT_EQ(out.str(), "16 nodes, 9 properties, 17 links\n");
  EXPECT_EQ(write(out, whole, Format::json, routers).nodes, 2U);
  EXPECT_TRUE(write_diff(out, whole, read_files({dump}, ReadOptions{}).value(), DiffFormat::text).empty());
  EXPECT_TRUE(write_diff(out, whole, whole, DiffFormat::json, routers).empty());
}

TEST(Released010Snapshot, DescribesEvents) {
  const Snapshot whole = read_files({dump}).value();
  db::Changes heard;
  const db::Feed feed =
      subscribe(whole.graph, {.types = {"domain"}}, [&](const db::Changes& changes) { heard = changes; });
  whole.graph.wait_for_callbacks();
  EXPECT_TRUE(to_json(heard.at(0)).starts_with(R"({"event":"added")"));
  EXPECT_TRUE(to_text(heard.at(0)).starts_with('+'));
  EXPECT_TRUE(to_json(Status{}).starts_with(R"({"event":"state")"));
  EXPECT_NE(to_text(Status{}).find("stopped"), std::string::npos);
  EXPECT_EQ(printable("\x1b"), R"(\x1b)");
}

}  // namespace
}  // namespace ifmap::release_0_1_0::snapshots
