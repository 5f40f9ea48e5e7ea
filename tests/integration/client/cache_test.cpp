#include <csignal>
#include <sstream>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "ifmap/client/cache_file.hpp"
#include "ifmap/output.hpp"
#include "ifmap/snapshot.hpp"
#include "tests/support/reachable.hpp"
#include "tests/support/replies.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/snapshots.hpp"
#include "tests/support/watched_client.hpp"

namespace ifmap_v1::test {
namespace {

namespace fs = std::filesystem;
using mock::generate;

class Cache : public testing::Test {
 protected:
  mock::Server& server() { return server_; }
  [[nodiscard]] fs::path file(const std::string& suffix = {}) const {
    return scratch_.path() / ("cache.xml" + suffix);
  }
  void overwrite(const std::string& text) const { std::ignore = scratch_.file("cache.xml", text); }

  [[nodiscard]] ClientOptions options() const {
    ClientOptions with_cache = options_for({&server_});
    with_cache.cache = file();
    with_cache.cache_interval = 24h;
    return with_cache;
  }

  /// One life of a client, in which it syncs to this many items.
  void save(std::size_t items, std::uint64_t generation = 1) {
    server_.restart(generate(items));
    server_.mark({"prod", generation});
    WatchedClient client{options()};
    ASSERT_TRUE(client.reaches(State::synced, server_));
  }

  /// What a client starts with.
  [[nodiscard]] std::size_t cached_items() const { return Client{options()}.graph().read().counts().items(); }

 private:
  Scratch scratch_;
  mock::Server server_;
};

TEST_F(Cache, IsReadableAtOnceIsNotSyncedAndTheFirstSyncReportsOnlyTheDifference) {
  save(1000, 7);
  EXPECT_EQ(fs::status(file()).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_TRUE(read_files({file()})->marker == (Marker{"prod", 7}));

  server().restart(generate(990));
  server().mark({"prod", 6});
  WatchedClient client{options()};
  EXPECT_EQ(client.items(), sorted(generate(1000)));
  ASSERT_TRUE(client.reaches(State::waiting, server(), "behind"));
  EXPECT_TRUE(client->status().cached && !client->ever_synced());
  server().mark({"prod", 8});
  ASSERT_TRUE(client.reaches(State::synced, server()));
  EXPECT_EQ(client.committed(), (db::Difference{.deleted = 10}));
  EXPECT_FALSE(client->status().cached);
}

TEST_F(Cache, RemembersWhichItemsHaveChangedSinceTheMarker) {
  // Two hyphens would end the comment that holds the names.
  const db::Item edited = link("config-root:root", "acl:a--b --> \"é\"", "rule", "allow");
  const db::Item deleted = property("config-root:root", "acl", "allow");
  db::Item edit = edited;
  edit.metadata.value.content = "deny";
  mock::Server other;
  Items graph = generate(100);
  for (mock::Server* each : {&server(), &other}) {
    each->publish(graph);
    fill(*each, {edited, deleted}, {"prod", 6});
  }
  graph.push_back(edit);
  {
    WatchedClient client{options()};
    ASSERT_TRUE(client.reaches(State::synced, server()));
    for (mock::Server* each : {&server(), &other}) each->mark({"prod", 7});
    server().publish(Items{edit});
    server().remove(Items{deleted});
    ASSERT_TRUE(client.comes_to_hold(graph));
  }

  ClientOptions warm = options_for({&other});
  warm.cache = file();
  WatchedClient client{warm};
  ASSERT_TRUE(client.reaches(State::waiting, other, "behind"));
  // A change to another item, which only the list of names can tell from a step back.
  const Items further{property("config-root:root", "further")};
  other.publish(further);
  other.remove(Items{deleted});
  ASSERT_TRUE(other.wait_until([](const mock::Counters& now) { return now.idle_polls == 1; }, patience));
  EXPECT_EQ(client.items(), sorted(graph));
  other.publish(Items{edit});
  ASSERT_TRUE(client.reaches(State::synced, other));
  EXPECT_EQ(client.committed(), (db::Difference{.added = 1}));
}

TEST_F(Cache, ThatIsCutShortAnywhereInItsLastLinesIsSavedAgain) {
  server().publish(generate(10));
  ClientOptions unmarked = options();
  unmarked.end_of_rib = EndOfRib::none;
  ASSERT_TRUE(WatchedClient{unmarked}.reaches(State::synced, server()));
  const std::string without_a_marker = file_text(file());
  save(10);
  for (const std::string& whole : {without_a_marker, file_text(file())}) {
    for (std::size_t size = whole.rfind("</searchResult>"); size < whole.size(); ++size) {
      for (const std::string& zeros : {std::string{}, std::string(100, '\0')}) {
        overwrite(whole.substr(0, size) + zeros);
        ASSERT_EQ(Client{options()}.status().cache_problem, "") << whole.size() - size << " bytes short";
      }
    }
  }
}

TEST_F(Cache, KeepsItsGenerationThroughACommitWithoutTheMarker) {
  ClientOptions quiet = options();
  quiet.end_of_rib = EndOfRib::quiet;
  fill(server(), generate(100), {"prod", 9});
  {
    WatchedClient client{quiet};
    ASSERT_TRUE(client.reaches(State::synced, server(), "marker"));
    server().publish(generate(101));  // It rewrites the root, which outdates the marker.
    ASSERT_TRUE(client.reaches(State::synced, server(), "quiet"));
  }
  server().restart(generate(100));
  server().mark({"prod", 5});
  EXPECT_TRUE(WatchedClient{quiet}.reaches(State::waiting, server(), "and the graph at 9"));
}

TEST_F(Cache, OneThatDoesNotListItsChangesLetsOnlyAnEqualServerOrANewerMarkerThrough) {
  save(100, 7);
  const std::string sealed = file_text(file());
  overwrite(sealed.substr(0, sealed.find("<!--")));
  server().restart(generate(101));
  server().mark({"prod", 7});
  WatchedClient client{options()};
  ASSERT_TRUE(client.reaches(State::waiting, server(), "behind"));
  server().mark({"prod", 8});
  EXPECT_TRUE(client.reaches(State::synced, server()));
}

TEST_F(Cache, IsProtectedByTheHoldLikeAnyGraph) {
  save(60);
  server().restart();
  server().mark({"prod", 1});
  WatchedClient client{options()};
  EXPECT_TRUE(client.reaches(State::held, server(), "bare root"));
}

TEST_F(Cache, IsSavedAtABoundedRateAndAtTheEndWithoutLocalItems) {
  fill(server(), generate(100));
  WatchedClient client{options()};
  client->local().add({config_root(), {}, contrail_metadata("local")});
  ASSERT_TRUE(client.logs("saved the cache"));
  fill(server(), generate(120));
  ASSERT_TRUE(client.comes_to_hold(generate(120)));
  EXPECT_EQ(contents(read_files({file()})->graph), sorted(generate(100)));
  client->stop();
  EXPECT_EQ(contents(read_files({file()})->graph), sorted(generate(120)));
}

TEST_F(Cache, ADamagedFileGivesThePreviousCopyAndNeverAPart) {
  save(100);
  save(120);
  const std::string whole = file_text(file());
  const std::size_t item = whole.find("<resultItem>");
  const std::string one_item_less = std::string{whole}.erase(item, whole.find('\n', item) + 1 - item);
  const std::string other_value = std::string{whole}.replace(whole.find("64512"), 1, "7");
  for (const std::string& damaged :
       {whole.substr(0, whole.size() / 2), one_item_less, other_value, std::string{}}) {
    overwrite(damaged);
    EXPECT_EQ(cached_items(), 100U);
    EXPECT_EQ(file_text(file(".damaged")), damaged);
  }
  fs::remove(file(".old"));
  overwrite(one_item_less);
  WatchedClient client{options()};
  EXPECT_TRUE(client.logs("its checksum is wrong"));
  EXPECT_TRUE(client.reaches(State::synced, server()));
  EXPECT_EQ(client.committed(), (db::Difference{.added = 120}));
}

TEST_F(Cache, AFileThatIsNoCacheIsLeftAlone) {
  fill(server(), generate(100));
  const Snapshot unmarked{};
  std::ostringstream backup;
  write(backup, unmarked, Format::xml);
  for (const std::string& text : {std::string{R"({"complete":true,"nodes":[],"links":[]})"},
                                  std::string{"my notes\n"}, std::string{"<html></html>"}, backup.str()}) {
    overwrite(text);
    WatchedClient client{options()};
    EXPECT_TRUE(client.logs("is not a cache, so it is left alone and nothing will be saved"));
    ASSERT_TRUE(client.reaches(State::synced, server()));
    client->stop();
    EXPECT_EQ(file_text(file()), text);
    EXPECT_EQ(std::ranges::distance(fs::directory_iterator{file().parent_path()}), 1);
  }
}

TEST_F(Cache, ADumpThatItStartsFromIsKept) {
  save(100, 7);
  const std::string sealed = file_text(file());
  const std::string dump = sealed.substr(0, sealed.find("<!--"));
  overwrite(dump);
  save(110, 8);
  save(120, 9);
  EXPECT_EQ(cached_items(), 120U);
  EXPECT_EQ(file_text(file(".dump")), dump);
}

TEST_F(Cache, StartsFromADumpExactlyIfThatMatchesItsDigest) {
  Items items = generate(100);
  const Marker marker{"prod", 7, sum_of(items)};
  server().restart(items);
  server().mark(marker);
  items.push_back(property("apart:1", "p"));  // The digest is only of what the root reaches.
  Snapshot dump = snapshot_of(items);
  const auto put_in_place = [&](const Marker& its_marker) {
    dump.marker = its_marker;
    std::ostringstream text;
    write(text, dump, Format::xml);
    overwrite(text.str());
  };

  put_in_place({"prod", 7, sum_of(items)});
  EXPECT_FALSE(read_files({file()})->complete);
  EXPECT_EQ(cached_items(), 0U);

  put_in_place(marker);
  EXPECT_TRUE(read_files({file()})->complete);
  WatchedClient client{options()};
  EXPECT_EQ(client.items(), sorted(generate(100)));
  ASSERT_TRUE(client.reaches(State::synced, server()));
  EXPECT_EQ(client.committed(), db::Difference{});
}

TEST_F(Cache, IsWrittenInTheNewestFormatAlsoWithoutAGeneration) {
  fill(server(), generate(100));
  WatchedClient client{options()};
  ASSERT_TRUE(client.reaches(State::synced, server()));
  client->stop();
  EXPECT_NE(file_text(file()).find("<!-- ifmap-client cache 3, "), std::string::npos);
  EXPECT_EQ(cached_items(), 100U);
}

TEST_F(Cache, IsWrittenAgainAfterFallingBackToThePreviousCopy) {
  save(100);
  fs::rename(file(), file(".old"));
  save(100);
  EXPECT_EQ(contents(read_files({file()})->graph), sorted(generate(100)));
}

TEST_F(Cache, AGraphThatWasReleasedToBeEmptyStaysEmpty) {
  save(60);
  server().restart();
  server().mark({"prod", 2});
  WatchedClient client{options()};
  ASSERT_TRUE(client.reaches(State::held, server()));
  client->release(server().url(), 60).check();
  client->stop();
  EXPECT_EQ(cached_items(), 0U);
}

TEST_F(Cache, OfAnotherRootIsNeitherUsedNorMoved) {
  save(100);
  ClientOptions mistyped = options();
  mistyped.root = {"domain", "default-domain"};
  EXPECT_EQ(Client{mistyped}.graph().read().counts().items(), 0U);
  EXPECT_EQ(cached_items(), 100U);
}

TEST_F(Cache, AKillDuringASaveLosesNothing) {
  save(100);
  const auto die_halfway = [](std::ostream& out) {
    out << "<pollResult>" << std::flush;
    std::ignore = raise(SIGKILL);
    return std::pair{sync::Provenance{}, std::uint64_t{0}};
  };
  client::CacheFile cache{file(), config_root()};
  if (const pid_t child = fork(); child == 0) {
    std::ignore = cache.save(die_halfway);
  } else {
    waitpid(child, nullptr, 0);
  }
  ASSERT_TRUE(fs::exists(file(".new")));
  EXPECT_EQ(cached_items(), 100U);
  fs::rename(file(), file(".old"));  // As a kill between the two renames leaves it.
  EXPECT_EQ(cached_items(), 100U);
  save(120);
  EXPECT_EQ(cached_items(), 120U);
}

/// As another process holds it while it saves.
class HeldLock {
 public:
  HeldLock(const fs::path& path, int flags) : descriptor_{open(path.c_str(), flags | O_CLOEXEC, S_IRUSR)} {
    EXPECT_EQ(flock(descriptor_, LOCK_EX), 0);
  }
  HeldLock(const HeldLock&) = delete;
  HeldLock& operator=(const HeldLock&) = delete;
  ~HeldLock() { close(descriptor_); }

 private:
  int descriptor_;
};

TEST_F(Cache, AFrozenNeighbourWithAnotherFileStopsNothing) {
  fill(server(), generate(100));
  std::optional<WatchedClient> client;
  const HeldLock directory{file().parent_path(), O_RDONLY};
  const HeldLock other_file{file("2.lock"), O_RDONLY | O_CREAT};
  EXPECT_TRUE(client.emplace(options()).logs("saved the cache"));
}

TEST_F(Cache, AFrozenNeighbourWithTheSameFileIsReportedAndNotWaitedFor) {
  fill(server(), generate(100));
  ClientOptions eager = options();
  eager.cache_interval = 10ms;
  std::optional<HeldLock> lock{std::in_place, file(".lock"), O_RDONLY | O_CREAT};
  ASSERT_TRUE(WatchedClient{eager}.logs("another process is saving it"));
  EXPECT_FALSE(fs::exists(file()));

  WatchedClient client{eager};
  ASSERT_TRUE(client.logs("another process is saving it"));
  lock.reset();
  EXPECT_TRUE(client.logs("saved the cache"));
}

TEST_F(Cache, ALimitOnFileSizesIsReportedLikeAFullDiskAndLosesNothing) {
  save(100);
  server().publish(generate(120));
  server().mark({"prod", 2});
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tiny{fs::file_size(file()) / 2, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &tiny);
  const bool is_reported =
      WatchedClient{options()}.logs("cannot save the cache " + file().string() + ": File too large");
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_TRUE(is_reported);
  EXPECT_FALSE(fs::exists(file(".new")));
  EXPECT_EQ(contents(read_files({file()})->graph), sorted(generate(100)));
}

}  // namespace
}  // namespace ifmap_v1::test
