// Three planners share one device under random schedules: batches are applied in part, replies are lost,
// writes arrive late, the device is wiped, and leaders hear late that they have been replaced.

#include <gtest/gtest.h>

#include "db/reconcile/src/planner.hpp"

namespace ifmap_v1::reconcile {
namespace {

using namespace std::chrono_literals;

class DeviceWorld {
 public:
  explicit DeviceWorld(std::uint64_t seed) : random_{seed} {
    for (int count = 0; count < 3; ++count)
      agents_.push_back({Planner{{.max_batch_size = 1 + below(6)}, random_()}});
    elect();
  }

  void stumble() {
    now_ += std::chrono::milliseconds{below(500)};
    Agent& agent = agents_[below(agents_.size())];
    switch (below(24)) {
      case 0: return change_config();
      case 1: return elect();
      case 2: return wipe();
      case 3: is_down_ = !is_down_ && below(2) == 0; return;
      case 4: refused_ = std::to_string(below(12)); return;
      case 5: return deliver_late_write();
      case 6:
      case 7: return tell_leadership(agent);
      case 8:
      case 9: return tell_config(agent, below(4) != 0);
      default: return step(agent, true);
    }
  }

  /// Ends the faults, and gives it the time of one periodic read and of the longest retry.
  void recover() {
    is_down_ = false;
    refused_.clear();
    for (Agent& agent : agents_) {
      tell_leadership(agent);
      tell_config(agent, true);
    }
    for (const TimePoint end = now_ + 60s; now_ < end; now_ += 100ms) {
      deliver_late_write();
      for (Agent& agent : agents_) step(agent, false);
    }
    Objects expected = config_;
    expected.merge(foreign());
    EXPECT_TRUE(device_ == expected);
    EXPECT_TRUE(agents_[leader_].planner.status().is_converged);
  }

  std::size_t partial_batches = 0;
  std::size_t lost_replies = 0;
  std::size_t fenced_writes = 0;

 private:
  struct Agent {
    Planner planner;
    std::optional<Token> token = {};
    bool is_confirmed = false;
    Step in_flight = {};
    std::optional<Objects> known = {};  ///< What it may take the device to hold. Nothing if it has to read.
  };

  std::size_t below(std::size_t limit) { return random_() % limit; }
  static Objects foreign() { return {{"port", {.is_ours = false}}, {"theirs", {"x", {"port"}, false}}}; }

  /// A random forest. The parents of a key never change, but it comes and goes, and its value changes.
  void change_config() {
    config_.clear();
    for (std::size_t key = 0; key < 12; ++key) {
      const std::string parent = key < 3 ? "port" : std::to_string(key / 3);
      if (below(4) != 0 && (key < 3 || config_.contains(parent)))
        config_[std::to_string(key)] = {std::to_string(below(2)), {parent}};
    }
  }

  void tell_config(Agent& agent, bool is_confirmed) {
    agent.is_confirmed = is_confirmed;
    agent.planner.desire(is_confirmed ? config_ : Objects{{"0", {"stale", {"port"}}}},
                         is_confirmed ? Standing::confirmed : Standing::unconfirmed);
  }

  void elect() {
    leader_ = below(agents_.size());
    ++token_;
  }

  void tell_leadership(Agent& agent) {
    const std::optional<Token> token = &agent == &agents_[leader_] ? std::optional{token_} : std::nullopt;
    if (std::exchange(agent.token, token) != token) agent.known.reset();
    agent.planner.lead(token);
  }

  void wipe() {
    device_ = foreign();
    fence_ = 0;
  }

  /// Begins a call, or ends the one that is under way.
  void step(Agent& agent, bool has_faults) {
    const Step next = agent.planner.next(now_);
    if (std::holds_alternative<Wait>(agent.in_flight)) return begin(agent, next);
    ASSERT_TRUE(std::holds_alternative<Wait>(next)) << "two calls are in flight";
    const Step call = std::exchange(agent.in_flight, {});
    const auto* apply = std::get_if<Apply>(&call);
    const Token used = apply != nullptr ? apply->token : std::get<Read>(call).token;
    const Outcome outcome = apply != nullptr ? send(*apply, has_faults) : raise_fence(used);
    if (apply == nullptr && agent.token == used) agent.known = device_;
    if (apply != nullptr && agent.known) write(*agent.known, apply->batch);
    if (outcome) agent.known.reset();
    if (outcome && outcome->is_fenced && agent.token == used) agent.token.reset();
    if (apply != nullptr) {
      agent.planner.on_applied(outcome, now_);
    } else {
      agent.planner.on_read(outcome, device_, now_);
    }
  }

  static void begin(Agent& agent, const Step& call) {
    agent.in_flight = call;
    ASSERT_TRUE(std::holds_alternative<Wait>(call) || agent.token)
        << "one that is fenced or no leader goes on";
    const auto* apply = std::get_if<Apply>(&call);
    if (apply == nullptr) return;
    ASSERT_EQ(apply->token, agent.token);
    ASSERT_TRUE(agent.known) << "it writes without having read back";
    for (const Operation& operation : apply->batch) check(operation, *agent.known, agent.is_confirmed);
  }

  static void check(const Operation& operation, const Objects& known, bool is_confirmed) {
    ASSERT_FALSE(foreign().contains(operation.key));
    ASSERT_TRUE(is_confirmed || operation.kind == Operation::Kind::create);
    if (operation.kind != Operation::Kind::remove) {
      ASSERT_TRUE(known.contains(*operation.object.needs.begin())) << "a child goes before its parent";
      return;
    }
    for (const auto& [key, object] : known)
      ASSERT_FALSE(object.needs.contains(operation.key)) << "a parent is deleted before its child";
  }

  Outcome raise_fence(Token token) {
    if (is_down_) return Failure{"down"};
    if (token < fence_) return Failure{"fenced", true};
    fence_ = token;
    return std::nullopt;
  }

  Outcome send(const Apply& apply, bool has_faults) {
    if (is_down_) return Failure{"down"};
    if (has_faults && below(8) == 0) {
      ++lost_replies;
      if (below(2) == 0) {
        late_writes_.push_back(apply);
      } else {
        receive(apply);
      }
      return Failure{"timed out"};
    }
    return receive(apply);
  }

  Outcome receive(const Apply& apply) {
    fenced_writes += apply.token < fence_ ? 1 : 0;
    if (apply.token != fence_) return Failure{"wrong token", apply.token < fence_};
    const auto culprit = std::ranges::find(apply.batch, refused_, &Operation::key);
    write(device_, {apply.batch.begin(), culprit});
    if (culprit == apply.batch.end()) return std::nullopt;
    partial_batches += culprit != apply.batch.begin() ? 1U : 0U;
    return Failure{"refused", false,
                   below(2) == 0 ? std::optional<std::size_t>{culprit - apply.batch.begin()} : std::nullopt};
  }

  void deliver_late_write() {
    if (late_writes_.empty()) return;
    receive(late_writes_.back());
    late_writes_.pop_back();
  }

  static void write(Objects& objects, std::span<const Operation> batch) {
    for (const auto& [kind, key, object] : batch) {
      if (kind == Operation::Kind::remove) {
        objects.erase(key);
      } else {
        objects[key] = object;
      }
    }
  }

  Random random_;
  TimePoint now_;
  Objects config_;
  std::vector<Agent> agents_;
  std::size_t leader_ = 0;
  Token token_ = 0;

  Objects device_ = foreign();
  Token fence_ = 0;
  bool is_down_ = false;
  std::string refused_;
  std::vector<Apply> late_writes_;
};

class SimulatedDevice : public testing::TestWithParam<std::size_t> {};

INSTANTIATE_TEST_SUITE_P(Few, SimulatedDevice, testing::Values(100));
INSTANTIATE_TEST_SUITE_P(Slow, SimulatedDevice, testing::Values(2000));

TEST_P(SimulatedDevice, EveryScheduleKeepsTheRulesAndConverges) {
  const std::size_t schedules = GetParam();
  std::size_t partial_batches = 0;
  std::size_t lost_replies = 0;
  std::size_t fenced_writes = 0;
  for (std::uint64_t seed = 1; seed <= schedules && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    DeviceWorld world{seed};
    for (int step = 0; step < 2000 && !HasFailure(); ++step) world.stumble();
    world.recover();
    partial_batches += world.partial_batches;
    lost_replies += world.lost_replies;
    fenced_writes += world.fenced_writes;
  }
  std::cout << schedules << " schedules: " << partial_batches << " partial batches, " << lost_replies
            << " lost replies, " << fenced_writes << " fenced writes\n";
  EXPECT_TRUE(partial_batches > 0 && lost_replies > 0 && fenced_writes > 0);
}

}  // namespace
}  // namespace ifmap_v1::reconcile
