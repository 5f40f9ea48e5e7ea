#include <gtest/gtest.h>

#include "tests/support/observed.hpp"
#include "tests/support/zookeeper_server.hpp"

namespace ifmap_v1::test {
namespace {

using Mandate = std::optional<std::uint64_t>;

class Contender {
 public:
  Contender(const ZooKeeperServer& server, const std::string& seat)
      : election_{server.options(),
                  {.seat = seat, .on_leadership = [this](Mandate token) { token_.set(token); }}} {
    election_.stand();
  }

  zookeeper::Election* operator->() { return &election_; }
  Mandate token() { return token_.get(); }
  [[nodiscard]] bool comes_to_lead() {
    return token_.becomes([](Mandate token) { return token.has_value(); });
  }
  [[nodiscard]] bool stops_leading() {
    return token_.becomes([](Mandate token) { return !token; });
  }

 private:
  Observed<Mandate> token_;
  zookeeper::Election election_;
};

TEST(Election, EachSeatHasOneLeaderAndEachLeaderAHigherToken) {
  ZooKeeperServer server;
  server.start();
  std::optional<Contender> first{std::in_place, server, "rack 1/tor"};
  ASSERT_TRUE(first->comes_to_lead());
  Contender second{server, "rack 1/tor"};
  Contender elsewhere{server, ".."};
  ASSERT_TRUE(elsewhere.comes_to_lead());
  EXPECT_FALSE(second.token());

  const Mandate first_token = first->token();
  (*first)->resign();
  EXPECT_FALSE(first->token());
  ASSERT_TRUE(second.comes_to_lead());
  const Mandate second_token = second.token();
  EXPECT_GT(second_token, first_token);

  (*first)->stand();
  second->resign();
  ASSERT_TRUE(first->comes_to_lead());
  EXPECT_GT(first->token(), second_token);
  second->stand();
  first.reset();
  EXPECT_TRUE(second.comes_to_lead());
}

TEST(Election, ALeaderStopsAtTheDisconnectAndCanLeadAgain) {
  ZooKeeperServer server;
  Contender contender{server, "tor"};
  server.start();
  ASSERT_TRUE(contender.comes_to_lead());
  const Mandate before = contender.token();
  server.stop();
  ASSERT_TRUE(contender.stops_leading());
  server.start();
  ASSERT_TRUE(contender.comes_to_lead());
  EXPECT_GE(contender.token(), before);
}

}  // namespace
}  // namespace ifmap_v1::test
