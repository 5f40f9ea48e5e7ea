// A client that asks a source of truth, over real sockets. tests/scenarios/truth.txt has the decisions.

#include <condition_variable>

#include "ifmap/mock/contrail_api.hpp"
#include "ifmap/snapshot.hpp"
#include "tests/support/api.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"
#include "tests/support/replies.hpp"

namespace ifmap_v1::test {
namespace {

void wait_for(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock{mutex};
  std::condition_variable_any{}.wait(lock, stop, [] { return false; });
}

/// As a user would write one. It clears any server at a start, and leaves the rest to the test.
class OwnDatabase final : public SourceOfTruth {
 public:
  using Respond = std::function<Result<Answer>(const std::stop_token&)>;
  using OnCompare = std::function<void(const std::stop_token&)>;
  explicit OwnDatabase(Respond respond, OnCompare on_compare = {})
      : respond_{std::move(respond)}, on_compare_{std::move(on_compare)} {}

  Result<Answer> which_exist(std::span<const db::Item> /*items*/, const db::View& /*graph*/,
                             const std::stop_token& stop) override {
    return respond_(stop);
  }
  Result<Items> what_is_lacking(std::span<const db::NodeIdentity> /*nodes*/, std::size_t /*most*/,
                                const std::stop_token& /*stop*/) override {
    return Items{};
  }
  Result<Comparison> compare(const db::View& /*graph*/, std::size_t /*most*/,
                             const std::stop_token& stop) override {
    if (on_compare_) on_compare_(stop);
    return Comparison{};
  }

 private:
  Respond respond_;
  OnCompare on_compare_;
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
  EXPECT_EQ(client->status().truth.value().questions, 3U);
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

TEST_F(WithATruth, AStaleServerIsLeftAndIsNotBelievedLater) {
  const auto with_rule = [](const std::string& action) {
    return joined(mock::generate(1900), {property("domain:default-domain", "rule", action)});
  };
  const Items stale = joined(all, {property("domain:default-domain", "rule", "pass")});
  a.publish(stale);
  api.hold(stale);
  ClientOptions hasty = options();
  hasty.quiet_period = 50ms;
  WatchedClient client{hasty};
  ASSERT_TRUE(client.reaches(State::synced, a));

  b.publish(with_rule("deny"));
  api.hold(with_rule("deny"));
  ASSERT_TRUE(client.reaches(State::waiting, a, "stale"));
  ASSERT_TRUE(client.comes_to_hold(with_rule("deny")));
  ASSERT_TRUE(client.reaches(State::synced, b));
  EXPECT_EQ(client->status().last_move.value().cause, MoveCause::stale);
  client->stop();

  // This one has no history.
  ClientOptions later = options();
  std::ranges::reverse(later.servers);
  WatchedClient newcomer{later};
  ASSERT_TRUE(newcomer.reaches(State::synced, b));
  b.stop();
  ASSERT_TRUE(newcomer.reaches(State::synced, a));
  EXPECT_EQ(newcomer.items(), sorted(with_rule("deny")));
  EXPECT_EQ(newcomer->status().disputes.at(0).items, 101U);
}

TEST_F(WithATruth, ALiveDeleteDoesNotWaitForASweep) {
  std::atomic<bool> hangs_in_sweeps = false;
  Observed<bool> is_hanging;
  ClientOptions sweeping = options();
  sweeping.quiet_period = 1ms;
  sweeping.source_of_truth = std::make_shared<OwnDatabase>(
      [](const std::stop_token& /*stop*/) { return SourceOfTruth::Answer{{Existence::exists}}; },
      [&](const std::stop_token& stop) {
        if (!hangs_in_sweeps) return;
        is_hanging.set(true);
        wait_for(stop);
      });
  WatchedClient client{sweeping};
  ASSERT_TRUE(client.reaches(State::synced, a));
  hangs_in_sweeps = true;
  ASSERT_TRUE(is_hanging.becomes([](bool now) { return now; }));
  a.remove(std::span{all}.last(1));
  EXPECT_TRUE(client.logs("keeping 1 disputed"));
  EXPECT_EQ(client.committed().deleted, 0U);
}

TEST_F(WithATruth, VerifyIgnoresWhatIsOnlyOnItsWay) {
  api.hold(mock::generate(2010));
  std::atomic<int> comparisons = 0;
  const ScriptedServer watched =
      proxy_of(api.url(), [&](const http::Request& request, http::Reply& /*reply*/) {
        if (request.target != "/") return;
        // The server is always ten items behind.
        const auto count = static_cast<std::size_t>(++comparisons);
        a.publish(mock::generate(2000 + (10 * count)));
        if (count > 1) api.hold(mock::generate(2000 + (10 * count)));
      });
  const Scratch scratch;
  const int status =
      Process{{"env", "-u", "OS_AUTH_URL", "IFMAP_PASSWORD=x", command_path(), "verify", "--user", "reader",
               "--insecure", "--server", a.url(), "--contrail-api", watched.url(), "--quiet-period", "0.01"},
              scratch.path() / "output"}
          .end(0);
  EXPECT_EQ(status, 0) << file_text(scratch.path() / "output");
  EXPECT_EQ(comparisons, 2);
}

TEST_F(WithATruth, ItFailsOverAndStopsWhileAQuestionIsOpen) {
  ClientOptions blocked = options();
  blocked.source_of_truth = std::make_shared<OwnDatabase>([](const std::stop_token& stop) {
    wait_for(stop);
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

TEST_F(WithATruth, AFetchIsNotCompleteIfTheValuesCannotBeRead) {
  const ScriptedServer choking = proxy_of(api.url(), [](const http::Request& request, http::Reply& reply) {
    if (mentions(request.body, "detail")) reply = {500, {}, "Internal Server Error"};
  });
  const Result<Snapshot> snapshot = fetch(asking(choking.url(), options_for({&a})));
  ASSERT_FALSE(snapshot);
  EXPECT_PRED2(mentions, snapshot.error().message, "HTTP 500");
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
