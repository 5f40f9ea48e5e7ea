#include "ifmap/l2gw/agent.hpp"

#include <condition_variable>
#include <mutex>

#include <unistd.h>

#include "base/escape.hpp"
#include "base/host_name.hpp"
#include "db/internal/access.hpp"
#include "ifmap/l2gw/commentary.hpp"
#include "ifmap/l2gw/gateway.hpp"
#include "ifmap/program/console.hpp"
#include "ifmap/program/daemon.hpp"

namespace ifmap_v1::l2gw {
namespace {

constexpr std::chrono::milliseconds review_interval{200};

bool is_older(std::chrono::steady_clock::time_point time, std::chrono::milliseconds age) {
  return std::chrono::steady_clock::now() > time + age;
}

}  // namespace

Agent::Agent(Settings settings)
    : settings_{std::move(settings)},
      vtep_{settings_.vtep, settings_.router},
      reconciler_{vtep_, {.on_status = Commentary{vtep_}}},
      client_{client_options()} {
  if (vtep_.link().is_listening())
    cli::log(LogLevel::info, "listening for the device at " + vtep_.link().address());
  introspection_ = settings_.introspection.serve(client_, "l2gw-agent");
  if (settings_.election.address.empty()) {
    reconciler_.lead(0);
  } else {
    join_election();
  }
  const auto on_delivery = [this](const db::Delivery& delivery) {
    if (!delivery.changes.empty()) refresh();
  };
  feed_ = client_.graph().subscribe_subgraph(walk_from(settings_.router), {settings_.router}, on_delivery);
  settings_feed_ = client_.graph().subscribe({.types = {vrouter_settings}}, {vrouter_settings}, on_delivery);
  client_.start();
  reviewer_ = std::jthread{std::bind_front(&Agent::keep_reviewing, this)};
}

Agent::~Agent() {
  vtep_.link().stop_waiting();
  reviewer_ = {};
  client_.stop();
  client_.graph().wait_for_callbacks();
}

std::string Agent::condition() const {
  client_.graph().wait_for_callbacks();
  return cli::condition_of(client_);
}

ClientOptions Agent::client_options() {
  ClientOptions options = settings_.connection.client_options();
  options.on_state = [this](const Status&) { refresh(); };
  return options;
}

void Agent::refresh() {
  // The status first: a view that is taken after it says "synced" cannot be the cache's.
  const Status status = client_.status();
  has_baseline_ = has_baseline_ || status.cached;
  if (!status.cached && status.counters.commits == 0) return;
  const bool is_synced = status.state == State::synced;
  const db::View view = client_.graph().read();
  if (is_synced && !view.find("physical-router", settings_.router))
    cli::log(LogLevel::warning, "the graph has no physical-router " + settings_.router);
  is_on_probation_ = is_synced && !has_earned_trust(status);
  Desired desired = desired_for(view, settings_.router, is_synced);
  for (const std::string& remark : desired.remarks) {
    if (!remarks_.contains(remark)) cli::log(LogLevel::warning, printable(remark));
  }
  remarks_ = std::move(desired.remarks);
  reconciler_.desire(std::move(desired.objects), is_synced && !is_on_probation_
                                                     ? reconcile::Standing::confirmed
                                                     : reconcile::Standing::unconfirmed);
  if (election_ && is_synced) election_->stand();
}

/// Without a marker, a client's first graph is taken on timing alone, and no hold protects it. But the
/// device may hold far more than a stalled refill has brought.
bool Agent::has_earned_trust(const Status& status) {
  if (std::exchange(probation_began_, status.since) != status.since) probation_served_ = {};
  has_baseline_ = has_baseline_ || status.ground == Ground::digest || status.ground == Ground::marker ||
                  probation_served_ > settings_.connection.client.refill_period;
  return has_baseline_;
}

/// An agent that has lost the graph or the device must not keep out one that has both. A mere failover
/// moves nothing.
void Agent::review() {
  const Status status = client_.status();
  probation_served_ += review_interval;  // Not by the clock, which also runs while we are paused.
  if (is_on_probation_ && status.state == State::synced && has_earned_trust(status)) refresh();
  if (!election_) return;
  if (status.stale_since && is_older(*status.stale_since, settings_.resign_after)) return election_->resign();
  const std::optional<reconcile::Problem> problem = reconciler_.status().device;
  if (!problem || !is_older(problem->since, settings_.resign_after)) return;
  election_->resign();
  election_->stand();
}

void Agent::keep_reviewing(const std::stop_token& stop) {
  std::mutex mutex;
  std::condition_variable_any tick;
  std::unique_lock lock{mutex};
  while (!tick.wait_for(lock, stop, review_interval, [&] { return stop.stop_requested(); }))
    db::Access::after_changes(client_.graph(), [this] { review(); });
}

void Agent::join_election() {
  const auto on_leadership = [this](std::optional<std::uint64_t> token) {
    reconciler_.lead(token);
    cli::log(LogLevel::info, token ? "leading, with token " + std::to_string(*token) : "no longer leading");
  };
  const auto on_report = [](std::string_view problem) {
    if (!problem.empty()) cli::log(LogLevel::warning, problem);
  };
  const std::string name = host_name() + ":" + std::to_string(getpid());
  election_.emplace(settings_.election,
                    zookeeper::Candidate{settings_.router, name, on_leadership, on_report});
}

}  // namespace ifmap_v1::l2gw
