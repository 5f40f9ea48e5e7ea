// A device agent's use of release 0.1.0.
#include <future>

#include <gtest/gtest.h>

#include "ifmap/reconcile/device.hpp"
#include "ifmap/reconcile/reconciler.hpp"
#include "tests/released/numbered.hpp"

namespace ifmap::release_0_1_0::devices {
namespace {

using namespace std::chrono_literals;
using reconcile::Role;
using Kind = reconcile::Operation::Kind;

static_assert(are_numbered_in_order(Kind::create, Kind::update, Kind::remove));
static_assert(are_numbered_in_order(reconcile::Standing::unconfirmed, reconcile::Standing::confirmed));
static_assert(are_numbered_in_order(Role::standby, Role::leading, Role::fenced));

// It overrides only what it must, so a new pure virtual function would break it.
struct OwnDevice : reconcile::Device {
  reconcile::Outcome raise_fence(reconcile::Token /*token*/) override { return {}; }
  reconcile::Outcome read(reconcile::Objects& found) override {
    found = objects;
    return {};
  }
  reconcile::Outcome apply(std::span<const reconcile::Operation> batch, reconcile::Token token) override {
    if (objects.empty()) first_token.set_value(token);
    for (const reconcile::Operation& operation : batch) objects[operation.key] = operation.object;
    return {};
  }
  reconcile::Objects objects;
  std::promise<reconcile::Token> first_token;
};

struct WatchedDevice : OwnDevice {
  bool may_have_changed() override { return Device::may_have_changed(); }
};

TEST(Released010Reconcile, Fields) {
  const reconcile::Object object{"a", {"b"}, false};
  EXPECT_TRUE(object.value == "a" && object.needs.contains("b") && !object.is_ours);
  const reconcile::Operation step{Kind::remove, "a", object};
  EXPECT_TRUE(step.kind == Kind::remove && step.key == "a" && step.object == object &&
              step != reconcile::Operation{});
  const reconcile::Failure failure{"a", true, 2};
  EXPECT_TRUE(failure.message == "a" && failure.is_fenced && failure.culprit == 2U);
  const auto now = std::chrono::steady_clock::now();
  const reconcile::Problem problem{"a", now, 1};
  EXPECT_TRUE(problem.message == "a" && problem.since == now && problem.attempts == 1);
  const reconcile::Status status{Role::fenced, true, problem, {{"b", problem}}};
  EXPECT_TRUE(status.role == Role::fenced && status.is_converged && status.device &&
              status.problems.contains("b"));
  const reconcile::Options options{1s, 2s, 3s, 4, [](const reconcile::Status&) {}};
  EXPECT_TRUE(options.retry_delay == 1s && options.max_retry_delay == 2s && options.read_interval == 3s &&
              options.max_batch_size == 4 && options.on_status);
}

TEST(Released010Reconcile, DrivesADeviceOfTheProgramsOwn) {
  WatchedDevice device;
  EXPECT_EQ(reconcile::Reconciler{device}.status().role, Role::standby);
  std::future<reconcile::Token> token = device.first_token.get_future();
  reconcile::Reconciler reconciler{device, {.max_batch_size = 1}};
  reconciler.desire({{"port", {"up"}}}, reconcile::Standing::confirmed);
  reconciler.lead(7);
  ASSERT_EQ(token.wait_for(60s), std::future_status::ready);
  EXPECT_EQ(token.get(), 7U);
  reconciler.lead(std::nullopt);
}

}  // namespace
}  // namespace ifmap::release_0_1_0::devices
