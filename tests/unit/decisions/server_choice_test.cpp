#include "discovery/internal/server_choice.hpp"

#include <map>
#include <set>

#include <gtest/gtest.h>

namespace ifmap_v1::discovery {
namespace {

using namespace std::chrono_literals;
using Urls = std::vector<std::string>;

constexpr TimePoint start{1h};

ServerChoice choice_of(const Listing& listing, Random::result_type seed = 1) {
  ServerChoice choice{{1s, 8s}, seed};
  choice.update(listing);
  return choice;
}

Listing abc(bool ordered = true) { return {{{"a"}, {"b"}, {"c"}}, ordered}; }

ServerChoice::Candidate next(const ServerChoice& choice) {
  return choice.next([](const std::string&) { return false; }).value();
}

TEST(ServerChoice, AFailedServerGoesBehindAllOthersAndIsNeverDropped) {
  ServerChoice choice = choice_of(abc());
  std::string tried;
  for (int attempt = 0; attempt < 7; ++attempt) {
    tried += next(choice).url;
    choice.failed(next(choice).url, start);
  }
  EXPECT_EQ(tried, "abcabca");
}

TEST(ServerChoice, DelaysDoubleUpToTheLimitUntilTheyAreReset) {
  ServerChoice choice = choice_of({{{"a"}}});
  for (const Duration expected : {1s, 2s, 4s, 8s, 8s, 1s}) {
    if (expected == 1s) choice.reset_delays();
    choice.failed("a", start);
    EXPECT_TRUE(next(choice).not_before - start >= expected / 2 &&
                next(choice).not_before - start < expected * 3 / 2);
  }
}

TEST(ServerChoice, OneThatHasRegisteredAgainGoesBehindTheOthersButBeforeTheFailed) {
  ServerChoice choice = choice_of(abc());
  choice.failed("b", start);
  choice.update({{{"a", 2}, {"b"}, {"c"}}, true});
  EXPECT_EQ(choice.urls(), (Urls{"c", "a", "b"}));
}

TEST(ServerChoice, LeavingTheListingDoesNotCleanARecord) {
  ServerChoice choice = choice_of(abc());
  choice.failed("a", start);
  choice.failed("b", start);
  choice.update({{{"c"}}, true});
  EXPECT_EQ(choice.urls(), Urls{"c"});
  choice.update({{{"b"}, {"a"}, {"c"}, {"d"}}, true});
  EXPECT_EQ(choice.urls(), (Urls{"c", "d", "a", "b"}));
}

TEST(ServerChoice, TwoHundredClientsThatLoseAServerTogetherSpreadOverTimeAndServers) {
  std::map<std::string, int> clients_by_server;
  std::set<Duration::rep> failover_times;
  std::set<Duration::rep> retry_times;
  for (Random::result_type client = 0; client < 200; ++client) {
    ServerChoice choice = choice_of(abc(false), client);
    choice.failed("a", start);
    ++clients_by_server[next(choice).url];
    EXPECT_TRUE(next(choice).not_before < start + ServerChoice::spread);
    failover_times.insert((next(choice).not_before - start) / 5ms);
    const auto retry = choice.next([](const std::string& url) { return url != "a"; });
    retry_times.insert((retry.value().not_before - start) / 100ms);
  }
  EXPECT_EQ(clients_by_server["a"], 0);
  EXPECT_NEAR(clients_by_server["b"], 100, 25);
  EXPECT_EQ(failover_times.size(), 10U);
  EXPECT_EQ(retry_times.size(), 10U);
}

}  // namespace
}  // namespace ifmap_v1::discovery
