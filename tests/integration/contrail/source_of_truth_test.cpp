// A client that asks a source of truth, over real sockets. tests/scenarios/truth.txt has the decisions.

#include <condition_variable>

#include "ifmap/mock/contrail_api.hpp"
#include "ifmap/snapshot.hpp"
#include "tests/support/api.hpp"

namespace ifmap_v1::test {
namespace {

/// As a user would write one. It clears any server at a start, and leaves the rest to the test.
class OwnDatabase final : public SourceOfTruth {
 public:
  using Respond = std::function<Result<Answer>(const std::stop_token&)>;
  explicit OwnDatabase(Respond respond) : respond_{std::move(respond)} {}

  Result<Answer> which_exist(std::span<const db::Item> /*items*/, const db::View& /*graph*/,
                             const std::stop_token& stop) override {
    return respond_(stop);
  }
  Result<Items> what_is_lacking(std::span<const db::NodeIdentity> /*nodes*/, std::size_t /*most*/,
                                const std::stop_token& /*stop*/) override {
    return Items{};
  }

 private:
  Respond respond_;
};

class WithATruth : public testing::Test {
 protected:
  WithATruth() {
    a.publish(all);
    api.hold(all);
  }

  /// No wait ends by itself, unless a test shortens one.
  [[nodiscard]] ClientOptions options() const {
    ClientOptions made = asking(api.url(), options_for({&a, &b}));
    made.quiet_period = 1h;
    return made;
  }

  Items all = mock::generate(2000);
  mock::Server a;
  mock::Server b;
  mock::ContrailApi api;
};

TEST_F(WithATruth, NeitherAStartNorRealDeletesWaitForAQuietPeriod) {
  WatchedClient client{options()};
  ASSERT_TRUE(client.reaches(State::synced, a, "truth"));
  const Items left = mock::generate(1700);
  api.hold(left);
  b.publish(left);
  a.stop();
  ASSERT_TRUE(client.reaches(State::synced, b, "truth"));
  EXPECT_EQ(client.items(), sorted(left));
  EXPECT_EQ(client->status().truth.value().questions, 2U);
}

TEST_F(WithATruth, AStalledRefillLosesNothingThatExists) {
  ClientOptions only_a = options();
  only_a.servers = {a.url()};
  WatchedClient client{only_a};
  ASSERT_TRUE(client.reaches(State::synced, a, "truth"));
  api.hold(mock::generate(1990));
  a.restart(mock::generate(1800));
  ASSERT_TRUE(client.comes_to_hold(mock::generate(1990)));
  ASSERT_TRUE(client.logs("keeping"));

  a.publish(mock::generate(1900));
  ASSERT_TRUE(eventually([&] { return client->status().truth.value().kept == 90; }));
  const SessionStatus session = client->status().sessions.at(0);
  EXPECT_EQ(session.items, 1900U);
  EXPECT_EQ(sorted(client->pending_deletes(a.url(), {}).value()),
            without(mock::generate(1990), mock::generate(1900)));
  EXPECT_EQ(session.disputes.at(0).cause, Doubt::truth_objects);
  EXPECT_FALSE(client->release(session.server, session.pending.deleted, session.hold));
  api.hold(mock::generate(1900));
  EXPECT_TRUE(client.comes_to_hold(mock::generate(1900)));
  EXPECT_TRUE(client.logs("no item is disputed any longer"));
}

TEST_F(WithATruth, ItFailsOverAndStopsWhileAQuestionIsOpen) {
  ClientOptions blocked = options();
  blocked.source_of_truth = std::make_shared<OwnDatabase>([](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock{mutex};
    std::condition_variable_any{}.wait(lock, stop, [] { return false; });
    return Error{};
  });
  WatchedClient client{blocked};
  ASSERT_TRUE(client.reaches(State::synced, a));
  b.publish(mock::generate(1990));
  a.stop();
  ASSERT_TRUE(eventually([&] { return mentions(client->status().truth.value().question, "10 of the 10"); }));
  a.restart(all);
  b.stop();
  EXPECT_TRUE(client.reaches(State::synced, a));
  client->stop();
  EXPECT_EQ(client.committed().deleted, 0U);
}

TEST_F(WithATruth, OneThatMisbehavesHasNotAnswered) {
  using Answer = Result<SourceOfTruth::Answer>;
  const OwnDatabase::Respond throws = [](const std::stop_token&) -> Answer {
    throw std::runtime_error{"a\nb"};
  };
  const OwnDatabase::Respond miscounts = [](const std::stop_token&) -> Answer {
    return SourceOfTruth::Answer{{Existence::gone}};
  };
  const OwnDatabase::Respond throws_a_number = [](const std::stop_token&) -> Answer { throw 1; };
  for (const auto& [respond, problem] : {std::pair{throws, "a\\x0ab"},
                                         {throws_a_number, "no std::exception"},
                                         {miscounts, "another number of items"}}) {
    a.restart(all);
    ClientOptions own = options();
    own.servers = {a.url()};
    own.source_of_truth = std::make_shared<OwnDatabase>(respond);
    WatchedClient client{own};
    ASSERT_TRUE(client.reaches(State::synced, a));
    a.restart(mock::generate(1990));
    EXPECT_TRUE(client.logs(problem));
    EXPECT_TRUE(client.reaches(State::synced, a, "graph"));
    EXPECT_EQ(client->status().disputes.at(0).cause, Doubt::truth_silent);
    EXPECT_EQ(client.committed().deleted, 0U);
  }
}

TEST_F(WithATruth, AFetchIsCompleteOnlyOnItsWord) {
  ClientOptions hasty = options();
  hasty.servers = {a.url()};
  hasty.quiet_period = hasty.refill_period = 1ms;
  EXPECT_EQ(fetch(hasty).value().ground, "truth");

  a.restart(mock::generate(1990));
  EXPECT_PRED2(mentions, fetch(hasty).error().message, "it lacks what exists");
  EXPECT_FALSE(fetch(hasty, {.require_complete = true, .timeout = 1s}));
}

TEST_F(WithATruth, AFetchChecksAMarkerToo) {
  const ClientOptions only_a = asking(api.url(), options_for({&a}));
  a.mark();
  EXPECT_EQ(fetch(only_a).value().ground, "truth");

  api.hold(mock::generate(2010));
  EXPECT_PRED2(mentions, fetch(only_a).error().message, "it lacks what exists");
}

TEST_F(WithATruth, AnObjectFromBeforeItWasMadeAgainDoesNotPassForTheNewOne) {
  const auto with_domain = [this](db::Uuid uuid) {
    Items items = all;
    items.push_back(link("config-root:root", "domain:again", "config-root-domain"));
    items.push_back(id_perms("domain:again", uuid));
    return items;
  };
  a.restart(with_domain({1, 1}));
  api.hold(with_domain({2, 2}));
  EXPECT_PRED2(mentions, fetch(asking(api.url(), options_for({&a}))).error().message,
               "domain:again from before that was made again");
}

TEST_F(WithATruth, AFetchDoesNotWaitForAWrongLoginToMend) {
  const mock::ContrailApi locked{{.user = "admin", .password = "s3cret"}};
  const Result<Snapshot> snapshot =
      fetch(asking(locked.url(), options_for({&a})), {.require_complete = true});
  ASSERT_FALSE(snapshot);
  EXPECT_EQ(snapshot.error().cause, Cause::unauthorized);
}

TEST_F(WithATruth, ItIsRefusedInModeNone) {
  ClientOptions wrong = options();
  wrong.end_of_rib = EndOfRib::none;
  EXPECT_THROW(Client{wrong}, std::invalid_argument);
}

}  // namespace
}  // namespace ifmap_v1::test
