#include "db/reconcile/src/planner.hpp"

#include <gtest/gtest.h>

namespace ifmap_v1::reconcile {
namespace {

using namespace std::chrono_literals;

/// A leading planner and its device, in virtual time.
class Planning : public testing::Test {
 protected:
  Planning() { planner.lead(7); }

  /// Runs until the planner would wait beyond `time`. Returns its steps: `read`, and batches such as `+a ~b
  /// -c`.
  std::string run_for(Duration time = {}) {
    std::string steps;
    for (const TimePoint end = now + time;;) {
      const Step step = planner.next(now);
      if (const auto* wait = std::get_if<Wait>(&step)) {
        now = std::min(wait->until.value_or(end), end);
        if (wait->until != now) return steps;
      } else if (const auto* apply = std::get_if<Apply>(&step)) {
        steps += carry_out(apply->batch);
      } else {
        steps += "read;";
        planner.on_read(read_outcome, device, now);
      }
    }
  }

  Planner planner{{.read_interval = 1h}, 1};
  TimePoint now;
  Objects device;
  Outcome read_outcome;
  std::string refused;  ///< A batch with this key fails whole, and does not say why.
  bool is_refused_unsent = false;
  std::size_t refusals = 0;

 private:
  std::string carry_out(const std::vector<Operation>& batch) {
    const bool fails = std::ranges::count(batch, refused, &Operation::key) > 0;
    std::string text;
    for (const auto& [kind, key, object] : batch) {
      text.append(text.empty() ? "" : " ")
          .append(1, std::string_view{"+~-"}.at(static_cast<std::size_t>(kind)))
          .append(key);
      if (!fails && kind == Operation::Kind::remove) device.erase(key);
      if (!fails && kind != Operation::Kind::remove) device[key] = object;
    }
    refusals += fails ? 1 : 0;
    planner.on_applied(
        fails ? Outcome{{.message = "no room", .is_untouched = is_refused_unsent}} : std::nullopt, now);
    return text + ";";
  }
};

TEST_F(Planning, DoesNothingUntilItIsToldWhatIsDesired) {
  device = {{"a", {}}};
  EXPECT_EQ(run_for(24h), "");
}

TEST_F(Planning, ParentsGoFirstAndAreDeletedLast) {
  planner.desire({{"a", {"1", {"b"}}}, {"b", {"1", {"c"}}}, {"c", {}}, {"d", {}}}, Standing::confirmed);
  EXPECT_EQ(run_for(), "read;+c +d;+b;+a;");
  EXPECT_TRUE(planner.status().is_converged);
  planner.desire({{"d", {"2"}}}, Standing::confirmed);
  EXPECT_EQ(run_for(), "-a ~d;-b;-c;");
  EXPECT_EQ(run_for(150min), "read;read;");
}

TEST_F(Planning, AFailureThatHasSentNothingNeedsNoRead) {
  refused = "a";
  is_refused_unsent = true;
  planner.desire({{"a", {}}}, Standing::confirmed);
  EXPECT_EQ(run_for(), "read;+a;");
  EXPECT_EQ(run_for(1min).find("read"), std::string::npos);
  EXPECT_GT(refusals, 5U);
}

TEST_F(Planning, WhatDidNotFitIntoAFullBatchGoesBeforeTheChildren) {
  planner = Planner{{.max_batch_size = 2}, 1};
  planner.lead(7);
  planner.desire({{"a", {"", {"b"}}}, {"b", {}}, {"c", {}}, {"d", {}}, {"e", {}}}, Standing::confirmed);
  EXPECT_EQ(run_for(), "read;+b +c;+d +e;+a;");
}

TEST_F(Planning, AParentThatIsRefusedFiftyTimesBlocksOnlyItsChildren) {
  refused = "gateway";
  planner.desire({{"connection", {"", {"gateway"}}}, {"gateway", {}}, {"other", {}}}, Standing::confirmed);
  EXPECT_EQ(run_for(), "read;+gateway +other;read;+gateway;read;+other;");
  const TimePoint start = now;
  while (refusals < 50) ASSERT_EQ(run_for(1s).find("connection"), std::string::npos);
  EXPECT_GT(now - start, 3min);

  const Status status = planner.status();
  EXPECT_EQ(status.problems.at("gateway").message, "no room");
  EXPECT_EQ(status.problems.at("gateway").since, start);
  EXPECT_EQ(status.problems.at("gateway").attempts, 50U);
  EXPECT_EQ(status.problems.at("connection").message, "it waits for gateway");
  refused.clear();
  EXPECT_EQ(run_for(12s), "+gateway;+connection;");
  EXPECT_TRUE(planner.status().problems.empty());
}

TEST_F(Planning, AnUnconfirmedGraphOnlyCreates) {
  device = {{"changed", {"1"}}, {"gone", {}}};
  planner.desire({{"changed", {"2"}}, {"new", {}}}, Standing::unconfirmed);
  EXPECT_EQ(run_for(1min), "read;+new;");
  planner.desire({{"changed", {"2"}}, {"new", {}}}, Standing::confirmed);
  EXPECT_EQ(run_for(), "-gone ~changed;");
}

TEST_F(Planning, WhatIsNotOursIsBuiltOnButNeverChanged) {
  device = {{"port", {.is_ours = false}},
            {"taken", {.is_ours = false}},
            {"theirs", {"", {"old"}, false}},
            {"old", {}}};
  planner.desire({{"binding", {"", {"port"}}}, {"taken", {"2"}}, {"child", {"", {"taken"}}}},
                 Standing::confirmed);
  EXPECT_EQ(run_for(1min), "read;+binding;");
  EXPECT_EQ(planner.status().problems.at("old").message, "it is still needed by theirs");
}

TEST_F(Planning, ADeviceThatUndoesAWriteIsNotFoughtAtFullSpeed) {
  planner.desire({{"a", {}}}, Standing::confirmed);
  std::string steps;
  for (int tick = 0; tick < 600; ++tick) {
    steps += run_for(100ms);
    device.clear();
    planner.doubt_the_device();
  }
  EXPECT_LT(std::ranges::count(steps, '+'), 20);
  EXPECT_GT(std::ranges::count(steps, '+'), 5);
}

TEST_F(Planning, AFencedLeaderStopsUntilItIsElectedAgain) {
  read_outcome = Failure{.message = "higher token", .is_fenced = true};
  planner.desire({{"a", {}}}, Standing::confirmed);
  EXPECT_EQ(run_for(24h), "read;");
  EXPECT_EQ(planner.status().role, Role::fenced);
  read_outcome.reset();
  planner.lead(9);
  EXPECT_EQ(run_for(), "read;+a;");
}

TEST_F(Planning, AReadFromBeforeANewTermDoesNotCount) {
  planner.desire({{"a", {}}}, Standing::confirmed);
  ASSERT_TRUE(std::holds_alternative<Read>(planner.next(now)));
  planner.lead(std::nullopt);
  planner.lead(9);
  EXPECT_TRUE(std::holds_alternative<Wait>(planner.next(now)));
  planner.on_read({}, {{"a", {}}}, now);
  EXPECT_EQ(run_for(), "read;+a;");
}

}  // namespace
}  // namespace ifmap_v1::reconcile
