// A relay with its default cache that is killed under steady changes, and comes back to servers that are
// stale or half filled. IFMAP_KILLS says how often.

#include <atomic>
#include <cstdlib>
#include <random>
#include <regex>

#include "base/number.hpp"
#include "ifmap/mock/contrail_api.hpp"
#include "tests/support/api.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"
#include "tests/support/reachable.hpp"
#include "tests/support/replies.hpp"

namespace ifmap_v1::test::relay_kills {
namespace {

/// Batch N adds the project N, deletes the one that is this much older, and sets a counter to N.
constexpr std::uint64_t lifetime = 40;

Items project_of(std::uint64_t batch) { return project(std::to_string(batch), {2, batch}); }
Items added_in(std::uint64_t batch) {
  return joined(project_of(batch), {property("domain:d", "count", std::to_string(batch))});
}

/// The oldest first.
Items graph_at(std::uint64_t batch) {
  Items items = domain();
  for (std::uint64_t each = batch - lifetime + 1; each < batch; ++each)
    items = joined(std::move(items), project_of(each));
  return joined(std::move(items), added_in(batch));
}

enum class Witness : std::uint8_t { api, digest, generation };

class RelayKills : public testing::TestWithParam<Witness> {
 protected:
  RelayKills() {
    api_.hold(graph_at(batch_));
    for (mock::Server& server : servers_) refill(server, batch_);
    start_relay();
    std::string line;
    EXPECT_TRUE(eventually([&] { return mentions(line = file_text(log_), "--pin"); }));
    line.erase(0, line.find("--server https://") + std::string_view{"--server https://"}.size());
    address_ = line.substr(0, line.find(' '));
    start_relay();
    // Its pin must outlast the kills too.
    EXPECT_TRUE(
        eventually([&] { return mentions(line = file_text(log_), "serving") && mentions(line, "--pin"); }));
    subscriber_.emplace(ClientOptions{.servers = {"https://" + address_},
                                      .tls = {.pins = {line.substr(line.find("--pin ") + 6, 64)}},
                                      .end_of_rib = EndOfRib::none,
                                      .retry_delay = 10ms,
                                      .max_retry_delay = 20ms});
    feed_ = (*subscriber_)->graph().subscribe({}, [this](const db::Changes& changes) { audit(changes); });
  }

  void kill_and_restart() {
    ASSERT_TRUE(subscriber_->comes_to_hold(graph_at(batch_))) << file_text(log_);
    for (auto batches = random_() % 8; batches > 0; --batches) {
      publish_a_batch();
      ASSERT_TRUE(subscriber_->comes_to_hold(graph_at(batch_))) << file_text(log_);
    }
    for (auto batches = random_() % 3; batches > 0; --batches) publish_a_batch();
    std::this_thread::sleep_for(std::chrono::microseconds{random_() % 2000});  // To kill it at any step.
    relay_.reset();

    std::array<std::uint64_t, 2> stale_at{};
    for (std::size_t index = 0; index < servers_.size(); ++index)
      stale_at.at(index) = spoil(servers_.at(index));
    ASSERT_TRUE(eventually([&] { return !is_subscribed(); }));
    start_relay();
    // The servers are healed only once it has refused one, or the subscriber has got what it made of it.
    const std::regex refusal{R"(held \(|waiting \((?!asking))"};
    ASSERT_TRUE(eventually([&] { return is_subscribed() || std::regex_search(file_text(log_), refusal); }))
        << file_text(log_);
    for (std::size_t index = 0; index < servers_.size(); ++index) {
      for (std::uint64_t batch = stale_at.at(index); batch < batch_; ++batch)
        servers_.at(index).remove(project_of(batch + 1 - lifetime));
      refill(servers_.at(index), batch_);
    }
  }

  void expect_no_harm() {
    ASSERT_TRUE(subscriber_->comes_to_hold(graph_at(batch_)));
    (*subscriber_)->graph().wait_for_callbacks();
    EXPECT_EQ(false_deletes_, 0U);
    EXPECT_EQ(rollbacks_, 0U);
  }

 private:
  void start_relay() {
    relay_.reset();
    std::filesystem::remove(log_);
    std::vector<std::string> command{"env",
                                     "XDG_STATE_HOME=" + state_.path().string(),
                                     "IFMAP_PASSWORD=secret",
                                     command_path(),
                                     "relay",
                                     "--listen",
                                     address_,
                                     "--no-login",
                                     "--user",
                                     "relay",
                                     "--insecure",
                                     "--server",
                                     servers_[0].url(),
                                     "--server",
                                     servers_[1].url()};
    // For a quiet period after a restart it keeps what was deleted meanwhile, in case the API is late.
    if (GetParam() == Witness::api)
      command.insert(command.end(), {"--contrail-api", api_.url(), "--quiet-period", "0.02"});
    relay_.emplace(command, log_);
  }

  bool is_subscribed() { return (*subscriber_)->status().state == State::synced; }

  static void mark(mock::Server& server, std::uint64_t batch) {
    if (GetParam() == Witness::digest) server.mark({"db", batch, sum_of(graph_at(batch))});
    if (GetParam() == Witness::generation) server.mark({"db", batch});
  }

  static void refill(mock::Server& server, std::uint64_t batch) {
    server.publish(graph_at(batch));
    mark(server, batch);
  }

  void publish_a_batch() {
    const std::uint64_t batch = ++batch_;
    api_.hold(graph_at(batch));
    for (mock::Server& server : servers_) {
      server.publish(added_in(batch));
      server.remove(project_of(batch - lifetime));
      mark(server, batch);
    }
  }

  /// Returns the batch that it is left at.
  std::uint64_t spoil(mock::Server& server) {
    if (random_() % 2 == 0) {
      const Items all = graph_at(batch_);
      server.restart(std::span{all}.first(all.size() * 83 / 100));
      return batch_;
    }
    const std::uint64_t batch = batch_ - 1 - (random_() % 8);
    server.restart();
    refill(server, batch);
    return batch;
  }

  void audit(const db::Changes& changes) {
    for (const db::Change& change : changes) {
      const auto* node = std::get_if<db::NodeChange>(&change);
      if (node == nullptr) continue;
      if (const auto count = std::ranges::find(node->after, "count", &db::Metadata::name);
          count != node->after.end()) {
        const std::uint64_t batch = std::stoul(count->value.content);
        if (batch < std::exchange(highest_count_, batch)) ++rollbacks_;
      }
      if (node->id.type != "project") continue;
      const std::uint64_t number = std::stoul(node->id.name.substr(2));
      if (node->kind == db::ChangeKind::deleted && number + lifetime > batch_) ++false_deletes_;
      if (node->kind == db::ChangeKind::deleted) deleted_.insert(number);
      if (node->kind == db::ChangeKind::added && deleted_.contains(number)) ++rollbacks_;
    }
  }

  std::atomic<std::uint64_t> batch_ = 100;
  std::array<mock::Server, 2> servers_;
  mock::ContrailApi api_;
  std::mt19937 random_{1};
  Scratch state_;
  std::string log_ = state_.path() / "log";
  std::string address_ = "127.0.0.1:0";
  std::optional<Process> relay_;

  std::uint64_t highest_count_ = 0;
  std::set<std::uint64_t> deleted_;
  std::size_t false_deletes_ = 0;
  std::size_t rollbacks_ = 0;
  std::optional<WatchedClient> subscriber_;
  std::optional<db::Feed> feed_;
};

TEST_P(RelayKills, CauseNoFalseDeleteAndNoRollback) {
  const char* wanted = std::getenv("IFMAP_KILLS");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  for (auto left = wanted == nullptr ? 30 : number_in<std::size_t>(wanted).value(); left > 0 && !HasFailure();
       --left)
    kill_and_restart();
  expect_no_harm();
}

INSTANTIATE_TEST_SUITE_P(Each, RelayKills,
                         testing::Values(Witness::api, Witness::digest, Witness::generation));

}  // namespace
}  // namespace ifmap_v1::test::relay_kills
