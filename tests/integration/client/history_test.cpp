// What the scenarios' items cannot show of the graph's history: UUIDs, and a real cache file.

#include "tests/support/scratch.hpp"
#include "tests/support/watched_client.hpp"

namespace ifmap_v1::test {
namespace {

Items network(std::uint64_t uuid, const std::string& rule) {
  return {link("config-root:root", "virtual-network:red", "tie"), id_perms("virtual-network:red", {1, uuid}),
          property("virtual-network:red", "rule", rule)};
}

/// Two marked servers without generations, with the same graph. The client follows A.
class History : public testing::Test {
 protected:
  History() {
    for (mock::Server* server : {&a_, &b_}) fill(*server, with(network(1, "allow")));
    options_.cache = scratch_.path() / "cache";
    start();
    EXPECT_TRUE(client_->reaches(State::synced, a_));
  }

  static Items with(const Items& more) {
    Items items = mock::generate(100);
    items.insert(items.end(), more.begin(), more.end());
    return items;
  }

  void start() { client_.emplace(options_); }

  /// Returns how many items are disputed as an earlier state, once the client has judged B.
  std::size_t fail_over() {
    a_.stop();
    return earlier_states_on_b();
  }

  std::size_t earlier_states_on_b() {
    Status status;
    EXPECT_TRUE(eventually([&] {
      status = (*client_)->status();
      return status.server == b_.url() && status.state >= State::waiting;
    }));
    const auto found = std::ranges::find(status.disputes, Doubt::earlier_state, &Dispute::cause);
    return found == status.disputes.end() ? 0 : found->items;
  }

  Scratch scratch_;
  mock::Server a_;
  mock::Server b_;
  ClientOptions options_ = options_for({&a_, &b_});
  std::optional<WatchedClient> client_;
};

TEST_F(History, ADeletedObjectStaysOutEvenWithValuesThatTheGraphNeverHad) {
  a_.remove(network(1, "allow"));
  ASSERT_TRUE(client_->comes_to_hold(with({})));
  b_.publish(
      Items{property("virtual-network:red", "rule", "other"), property("virtual-network:red", "more")});
  EXPECT_EQ(fail_over(), 4U);
  EXPECT_EQ(client_->items(), sorted(with({})));
}

TEST_F(History, AnObjectThatIsMadeAgainUnderItsOldNameIsNew) {
  for (mock::Server* server : {&a_, &b_}) server->remove(network(1, "allow"));
  ASSERT_TRUE(client_->comes_to_hold(with({})));
  b_.publish(network(2, "allow"));
  EXPECT_EQ(fail_over(), 0U);
  EXPECT_EQ(client_->items(), sorted(with(network(2, "allow"))));
}

TEST_F(History, AnObjectDoesNotGiveWayToItsEarlierNamesake) {
  a_.publish(network(2, "deny"));
  ASSERT_TRUE(client_->comes_to_hold(with(network(2, "deny"))));
  EXPECT_EQ(fail_over(), 2U);
  EXPECT_EQ(client_->items(), sorted(with(network(2, "deny"))));
}

TEST_F(History, ALateServersDeleteOfThatNamesakeDeletesNothing) {
  a_.publish(network(2, "allow"));
  ASSERT_TRUE(client_->comes_to_hold(with(network(2, "allow"))));
  ASSERT_EQ(fail_over(), 1U);
  b_.remove(network(1, "allow"));
  const db::Item later = property("config-root:root", "later");
  b_.publish(Items{later});
  Items expected = with(network(2, "allow"));
  expected.push_back(later);
  EXPECT_TRUE(client_->comes_to_hold(expected));
}

TEST_F(History, OutlastsARestartAndGivesWayToARelease) {
  a_.publish(network(1, "deny"));
  ASSERT_TRUE(client_->comes_to_hold(with(network(1, "deny"))));
  client_.reset();
  a_.stop();
  start();
  ASSERT_EQ(earlier_states_on_b(), 1U);
  EXPECT_EQ(client_->items(), sorted(with(network(1, "deny"))));

  (*client_)->release(b_.url(), 0).check();
  ASSERT_TRUE(client_->comes_to_hold(with(network(1, "allow"))));
  EXPECT_EQ((*client_)->status().ground, Ground::release);
}

}  // namespace
}  // namespace ifmap_v1::test
