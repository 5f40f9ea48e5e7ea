// A client with a standby, whose servers are killed at random. IFMAP_KILLS says how often.

#include <cstdlib>
#include <filesystem>
#include <iostream>

#include <malloc.h>

#include "base/number.hpp"
#include "tests/support/three_servers.hpp"

namespace ifmap_v1::test {
namespace {

std::ptrdiff_t open_descriptors() {
  return std::distance(std::filesystem::directory_iterator{"/proc/self/fd"}, {});
}

class Kills : public testing::Test {
 protected:
  Kills() { client_.start(); }

  /// Half of them hit the source while a standby is ready. The others hit any server, in a row, so that often
  /// none is whole.
  void kill(std::size_t times) {
    for (std::size_t done = 0; done < times && !HasFailure(); ++done) {
      const bool is_aimed = done % 8 < 4;
      if (is_aimed) publish_until([this] { return has_a_ready_standby(); });
      cluster_.publish_a_batch(is_aimed ? client_.status().server : cluster_.any_server());
    }
  }

  void come_to_rest() {
    publish_until([this] { return cluster_.is_whole(); });
    ASSERT_TRUE(eventually([this] {
      return contents(client_.graph()) == sorted(cluster_.whole_graph()) && has_a_ready_standby() &&
             cluster_.open_sessions() == 2;
    })) << cluster_.open_sessions()
        << " sessions are open; " << client_.status().reason;
    client_.graph().wait_for_callbacks();
  }

  churning::ThreeServers cluster_;
  churning::Auditor auditor_;
  Client client_{[this] {
    ClientOptions options = cluster_.client_options();
    options.standby = true;
    options.max_retry_delay = options.retry_delay;
    return options;
  }()};

 private:
  [[nodiscard]] bool has_a_ready_standby() const {
    return client_.status().standby.value_or(StandbyStatus{}).ready;
  }

  void publish_until(const std::function<bool()>& holds) {
    ASSERT_TRUE(eventually([&] {
      for (int batch = 0; batch < 5; ++batch) cluster_.publish_a_batch();
      return holds();
    })) << client_.status().reason;
  }

  db::Feed feed_ =
      client_.graph().subscribe({}, [this](const db::Changes& changes) { auditor_.check(changes); });
};

TEST_F(Kills, EndWithNoFalseDeleteNoRollbackAndNoLeak) {
  const char* wanted = std::getenv("IFMAP_KILLS");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  const std::size_t kills = wanted == nullptr ? 100 : number_in<std::size_t>(wanted).value();
  kill(kills / 5);
  come_to_rest();
  const std::ptrdiff_t descriptors = open_descriptors();
  const std::size_t memory = mallinfo2().uordblks;

  kill(kills - (kills / 5));
  come_to_rest();
  EXPECT_EQ(auditor_.false_deletes, 0U);
  EXPECT_EQ(auditor_.rollbacks, 0U);
  EXPECT_TRUE(eventually([&] { return open_descriptors() <= descriptors; }));
  EXPECT_LT(mallinfo2().uordblks, memory + 1'000'000);
  EXPECT_EQ(client_.graph().pinned_memory(), 0U);

  const Counters counters = client_.status().counters;
  EXPECT_GT(counters.takeovers, kills / 4);
  std::cout << kills << " kills, " << counters.takeovers << " takeovers, " << counters.commits
            << " commits; the heap "
            << "went from " << memory << " to " << mallinfo2().uordblks << " bytes\n";
}

}  // namespace
}  // namespace ifmap_v1::test
