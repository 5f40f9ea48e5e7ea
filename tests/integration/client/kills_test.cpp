// Three servers are killed and refilled at random, under a stream of changes. IFMAP_KILLS says how often.

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <random>

#include <malloc.h>

#include "base/number.hpp"
#include "tests/support/watched_client.hpp"

namespace ifmap_v1::test {
namespace {

/// Batch N adds the machine N, deletes the one that is `lifetime` older, and sets the counter to N. So what
/// a graph must hold follows from its counter.
constexpr std::size_t lifetime = 50;

db::Item machine(std::size_t number) {
  return link("config-root:root", "vm:" + std::to_string(number), "runs");
}
db::Item counter(std::size_t number) { return property("config-root:root", "count", std::to_string(number)); }

/// A publisher that is interrupted at any of its steps.
class ThreeServers {
 public:
  ThreeServers() {
    for (mock::Server& server : servers_) fill(server, whole_graph(), {"db", batch_});
  }

  [[nodiscard]] ClientOptions client_options() const {
    return options_for({&servers_.at(0), &servers_.at(1), &servers_.at(2)});
  }

  [[nodiscard]] Items whole_graph() const {
    Items items = fixed_;
    for (std::size_t age = 0; age < lifetime; ++age) items.push_back(machine(batch_ - age));
    items.push_back(counter(batch_));
    return items;
  }

  /// To each server in turn, in any order. `victim`, if any, is killed somewhere in between.
  void publish_a_batch(const std::string& victim = {}) {
    ++batch_;
    std::array<std::size_t, 3> order{0, 1, 2};
    std::ranges::shuffle(order, random_);
    std::size_t steps_to_kill = random_() % 9;
    const auto step = [&](const std::function<void()>& work) {
      work();
      if (steps_to_kill-- == 0 && !victim.empty()) kill(victim);
    };
    for (const std::size_t index : order) {
      mock::Server& server = servers_.at(index);
      step([&] { server.publish(Items{machine(batch_), counter(batch_)}); });
      step([&] { server.remove(Items{machine(batch_ - lifetime)}); });
      step([&] { mark_unless_partial(index); });
    }
  }

  [[nodiscard]] bool is_whole() const {
    return std::ranges::count(batches_to_refill_, 0U) == std::ssize(batches_to_refill_);
  }
  [[nodiscard]] std::string any_server() { return servers_.at(random_() % servers_.size()).url(); }

  [[nodiscard]] std::size_t open_sessions() const {
    std::size_t count = 0;
    for (const mock::Server& server : servers_) count += server.counters().open_sessions;
    return count;
  }

 private:
  void kill(const std::string& victim) {
    for (std::size_t index = 0; index < servers_.size(); ++index) {
      if (servers_.at(index).url() != victim) continue;
      // Often it lacks too little for a hold to hide a mistake.
      const std::size_t lacks = random_() % (random_() % 2 == 0 ? 20 : fixed_.size());
      servers_.at(index).restart(std::span{fixed_}.first(fixed_.size() - lacks));
      batches_to_refill_.at(index) = 2 + (random_() % 60);
    }
  }

  void mark_unless_partial(std::size_t index) {
    std::size_t& left = batches_to_refill_.at(index);
    if (left == 1) servers_.at(index).publish(whole_graph());
    if (left > 0) --left;
    if (left == 0) servers_.at(index).mark({"db", batch_});
  }

  Items fixed_ = mock::generate(300);
  std::size_t batch_ = lifetime;
  std::array<mock::Server, 3> servers_;
  std::array<std::size_t, 3> batches_to_refill_{};
  std::mt19937 random_{1};
};

/// Judges every change that the client reports.
class Auditor {
 public:
  void check(const db::Changes& changes) {
    // The counter first, which says what may go.
    for (const db::Change& change : changes) {
      if (const auto* node = std::get_if<db::NodeChange>(&change)) check(*node);
    }
    for (const db::Change& change : changes) {
      if (const auto* link = std::get_if<db::LinkChange>(&change)) check(*link);
    }
  }

  std::size_t false_deletes = 0;
  std::size_t rollbacks = 0;

 private:
  void check(const db::NodeChange& change) {
    if (change.after.size() < change.before.size()) ++false_deletes;
    const auto found = std::ranges::find(change.after, "count", &db::Metadata::name);
    if (found == change.after.end()) return;
    const std::size_t batch = std::stoul(found->value.content);
    if (batch < std::exchange(batch_, batch)) ++rollbacks;
  }

  void check(const db::LinkChange& change) {
    const bool is_machine = change.id.type == "runs";
    const std::size_t number = is_machine ? std::stoul(change.id.ends[1].name) : 0;
    if (change.kind == db::ChangeKind::added) {
      if (is_machine && number <= last_deleted_) ++rollbacks;
    } else if (is_machine && change.kind == db::ChangeKind::deleted && number + lifetime <= batch_) {
      last_deleted_ = std::max(last_deleted_, number);
    } else {
      ++false_deletes;
    }
  }

  std::size_t batch_ = 0;
  std::size_t last_deleted_ = 0;
};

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

  ThreeServers cluster_;
  Auditor auditor_;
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
