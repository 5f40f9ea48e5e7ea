// What release 0.2.0 stored must open whole. Its input was that of 0.1.0, whose test spells the items out.
#include <gtest/gtest.h>

#include "ifmap/client.hpp"
#include "ifmap/mock/server.hpp"
#include "ifmap/snapshot.hpp"
#include "tests/support/items.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/scratch.hpp"

namespace ifmap::release_0_2_0::files {
namespace {

const std::filesystem::path directory = test::source_directory() / "tests/released/0.2.0/files";
const std::filesystem::path earlier = test::source_directory() / "tests/released/0.1.0/files";

TEST(Released020Files, Dumps) {
  for (const char* name : {"dump.xml", "dump.json", "dump.ndjson"}) {
    const Snapshot stored = read_files({directory / name}).value();
    const Snapshot expected = read_files({earlier / name}).value();
    EXPECT_EQ(test::contents(stored.graph), test::contents(expected.graph)) << name;
    EXPECT_EQ(stored.marker, expected.marker) << name;
    EXPECT_TRUE(stored.complete) << name;
  }
}

TEST(Released020Files, Caches) {
  const Snapshot expected = read_files({earlier / "dump.xml"}).value();
  const mock::Server never_asked;
  for (const std::string name : {"marked.cache", "unmarked.cache"}) {
    const test::Scratch scratch;
    std::filesystem::copy_file(directory / name, scratch.path() / name);
    const Client client{
        {.servers = {never_asked.url()}, .end_of_rib = EndOfRib::quiet, .cache = scratch.path() / name}};
    EXPECT_EQ(test::contents(client.graph()), test::contents(expected.graph)) << name;
    EXPECT_EQ(client.status().marker, name == "marked.cache" ? expected.marker : std::nullopt);
  }
}

}  // namespace
}  // namespace ifmap::release_0_2_0::files
