// This client beside curl and a peer, on one snapshot. docs/performance.md has the method and the figures.

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include <fmt/format.h>

#include "base/number.hpp"
#include "tests/bench/measuring.hpp"
#include "tests/bench/publishing.hpp"
#include "tests/bench/relay.hpp"
#include "tests/bench/shapes.hpp"
#include "tests/bench/standby.hpp"
#include "tests/bench/trials.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/scratch.hpp"

namespace ifmap_v1::bench {
namespace {

constexpr std::string_view usage =
    R"(usage: benchmark [--peer COMMAND] [--irond URL] [--only sync|live|standby|relay|publish|shapes] [ITEMS...]

  ITEMS           the sizes to measure (10000 100000 1000000). Live updates are measured at the last, from 500000
  --only PART     measure only syncing, live updates, the standby or the relay (both from 100000), digests
                  and the publisher (at the last size), or awkward shapes
  --irond URL     also compare the relay with this irond, whose data is replaced. It needs the users api-server,
                  control-node and reader, each with its name as its password
  --peer COMMAND  also measure this shell command, up to 100,000 items. It must subscribe at $IFMAP_URL with any
                  login, poll until it has $IFMAP_ITEMS resultItems, and exit with 0. $IFMAP_CA is the certificate
)";

constexpr std::size_t runs = 5;

struct Plan {
  std::vector<std::size_t> sizes;
  std::string peer;
  std::string irond;
  std::string only;

  [[nodiscard]] bool has(std::string_view part) const { return only.empty() || only == part; }
};

struct Costs {
  void add(Cost cost) {
    seconds.push_back(cost.seconds);
    megabytes.push_back(cost.megabytes);
  }
  std::vector<double> seconds;
  std::vector<double> megabytes;
};

/// One snapshot, its server, and the measurements on it.
class Round {
 public:
  explicit Round(std::size_t items) : items_{items} {}

  /// In turns, so that a busy moment of the machine hits all alike.
  void compare(const std::string& peer) {
    Costs cold;
    Costs resync;
    Costs json;
    Costs warm;
    run_child([this] { start_from_cache(with_cache("warm")); });
    auto& synced = shared<SyncCosts>();
    for (std::size_t run = 0; run < runs; ++run) {
      curl_.add(run_command(with_variables(R"(exec curl -sSf --cacert "$IFMAP_CA" "$IFMAP_URL")")));
      run_child([&] { synced = sync_twice(options_, *control_); });
      if (synced.changes_reported != 0) throw std::runtime_error{"an equal graph was reported as changed"};
      cold.add(synced.cold);
      resync.add(synced.resync);
      run_child([&] { synced.cold = start_from_cache(with_cache("warm")); });
      warm.add(synced.cold);
      json.add(run_command(with_variables("exec '" + test::command_path() +
                                          R"(' dump --server "$IFMAP_URL" --ca "$IFMAP_CA")")));
    }
    print_row("curl", curl_);
    print_row("Cold sync", cold);
    print_row("Resync, with no change reported", resync);
    print_row("`dump --format json`", json);
    print_row("Warm start", warm);
    for (const char* filter : {"", " --type virtual-router"}) measure_watch(filter);
    if (!peer.empty() && items_ <= 100'000) measure_peer(peer);
  }

  void measure_live() {
    fmt::print("\n| One update, to its callback | Median | 99th percentile |\n|---|--:|--:|\n");
    measure_loopback();
    run_child([this] { measure_updates_while_saving(with_cache("live"), *control_); });
    run_child([this] { measure_updates(options_, *control_); });
    fmt::print("\n| Four readers | Changes | A second | Reads a second | Memory |\n|---|--:|--:|--:|--:|\n");
    run_child([this] {
      measure_churn(options_, *control_, 10 * items_, {"rest for 100 µs", std::chrono::microseconds{100}});
    });
    run_child([this] { measure_churn(options_, *control_, items_, {"never rest", {}}); });
    run_child(
        [this] { measure_churn(options_, *control_, items_, {"never rest, on another graph", {}, true}); });
  }

  [[nodiscard]] bool has_enough_routers() const { return items_ >= 500'000; }

 private:
  [[nodiscard]] std::string with_variables(const std::string& command) const {
    return "export IFMAP_URL=" + options_.servers.front() + " IFMAP_ITEMS=" + std::to_string(items_) +
           " IFMAP_CA='" + options_.tls.ca.string() + "' RUNTIME_DIRECTORY='" + scratch_.path().string() +
           "'; " + command;
  }

  [[nodiscard]] ClientOptions with_cache(const std::string& name) const {
    ClientOptions options = options_;
    options.cache = scratch_.path() / name;
    return options;
  }

  /// Until it has printed the graph.
  void measure_watch(const std::string& filter) {
    Costs costs;
    costs.add(run_command(with_variables(
        fmt::format(R"(sh -c 'echo $$; exec "{}" watch --server "$IFMAP_URL" --ca "$IFMAP_CA"{}' 2>&1 |)"
                    R"( {{ read -r watcher; grep -qF '"state":"synced"'; kill $watcher; }})",
                    test::command_path(), filter))));
    print_row("`watch" + filter + "`", costs);
  }

  void measure_peer(const std::string& command) {
    for (const std::size_t kibibytes : {0U, 1024U, 128U, 32U}) {
      control_->piece_size = kibibytes * 1024;
      Costs costs;
      for (std::size_t run = 0; run < runs; ++run) costs.add(run_command(with_variables(command)));
      print_row(kibibytes == 0 ? "The peer, in one reply"
                               : "The peer, in pieces of " + std::to_string(kibibytes) + " KiB",
                costs);
    }
    control_->piece_size = 0;
  }

  void print_row(const std::string& name, const Costs& costs) const {
    const double reply = static_cast<double>(control_->snapshot_bytes) / 1e6;
    const double seconds = median(costs.seconds);
    const double megabytes = median(costs.megabytes);
    fmt::print("| {} ({:.0f} MB) | {} | {:.3f} s | {:.1f} | {:.0f} MB | {:.2f} |\n", items_, reply, name,
               seconds, seconds / median(curl_.seconds), megabytes, megabytes / reply);
  }

  std::size_t items_;
  mock::Certificate certificate_ = mock::make_certificate("benchmark");
  test::Scratch scratch_;
  ReplayServer server_{items_, certificate_};
  Control* control_ = &server_.control();
  ClientOptions options_{.servers = {server_.url()},
                         .tls = {.ca = scratch_.file("ca.pem", certificate_.certificate_pem)}};
  Costs curl_;
};

std::optional<Plan> plan_from(std::span<const char* const> arguments) {
  Plan plan;
  for (std::size_t at = 1; at < arguments.size(); ++at) {
    const std::string_view argument = arguments[at];
    if (argument == "--peer" && at + 1 < arguments.size()) {
      plan.peer = arguments[++at];
    } else if (argument == "--irond" && at + 1 < arguments.size()) {
      plan.irond = arguments[++at];
    } else if (argument == "--only" && at + 1 < arguments.size()) {
      plan.only = arguments[++at];
      if (!plan.has("sync") && !plan.has("live") && !plan.has("standby") && !plan.has("relay") &&
          !plan.has("publish") && !plan.has("shapes"))
        return std::nullopt;
    } else if (plan.sizes.emplace_back(number_in<std::size_t>(argument).value_or(0)) < 100) {
      return std::nullopt;
    }
  }
  if (plan.sizes.empty()) plan.sizes = {10'000, 100'000, 1'000'000};
  return plan;
}

bool run(const Plan& plan) {
  if (plan.has("sync"))
    fmt::print(
        "| Items | Who | Time | Times curl's | Peak memory | Of the reply |\n|--:|---|--:|--:|--:|--:|\n");
  for (const std::size_t items : plan.sizes) {
    const bool is_live = plan.has("live") && items == plan.sizes.back();
    if (!plan.has("sync") && !is_live) continue;
    Round round{items};
    if (plan.has("sync")) round.compare(plan.peer);
    if (is_live && round.has_enough_routers()) round.measure_live();
  }
  for (const std::size_t items : plan.sizes) {
    if (plan.has("standby") && items >= 100'000) measure_standby(items);
    // In a child, or each later process would inherit the subscribers' heap, and count it as its own.
    if (plan.has("relay") && items >= 100'000) run_child([&] { measure_relay(items, plan.irond); });
  }
  if (plan.has("publish")) measure_publishing(plan.sizes.back());
  return !plan.has("shapes") || measure_shapes();
}

}  // namespace
}  // namespace ifmap_v1::bench

int main(int argc, char** argv) {
  using namespace ifmap_v1::bench;
  std::ignore =
      std::setvbuf(stdout, nullptr, _IOLBF, 0);  // Or a child would print our buffer again, and lose its own.
  try {
    const std::optional<Plan> plan = plan_from({argv, static_cast<std::size_t>(argc)});
    if (plan) return run(*plan) ? 0 : 1;
    std::cerr << usage;
    return 2;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
