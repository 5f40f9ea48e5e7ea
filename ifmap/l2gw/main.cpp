// Keeps an OVSDB hardware VTEP equal to what the graph says of one physical router. See docs/devices.md.

#include <condition_variable>
#include <mutex>
#include <thread>

#include <unistd.h>

#include "base/host_name.hpp"
#include "ifmap/client.hpp"
#include "ifmap/introspection.hpp"
#include "ifmap/l2gw/commentary.hpp"
#include "ifmap/l2gw/gateway.hpp"
#include "ifmap/l2gw/vtep.hpp"
#include "ifmap/printable.hpp"
#include "ifmap/program/connection_options.hpp"
#include "ifmap/program/console.hpp"
#include "ifmap/program/signals.hpp"
#include "ifmap/reconcile/reconciler.hpp"

namespace ifmap_v1::l2gw {
namespace {

struct Settings {
  cli::Connection connection;
  std::string router;
  LinkOptions vtep;
  zookeeper::Options election;
  std::filesystem::path election_digest_file;
  std::chrono::milliseconds resign_after = std::chrono::seconds{60};
  std::string introspect;
  std::filesystem::path token_file;
};

bool parse(Settings& settings, std::span<const char* const> arguments) {
  CLI::App app{"Keeps an OVSDB hardware VTEP equal to what an IF-MAP graph says of one physical router.",
               "l2gw-agent"};
  app.get_formatter()->column_width(36);
  app.footer(
      "Example:\n  l2gw-agent --server https://cfg1:8443 --user agent1 --ca ca.pem --router "
      "default-global-system-config:tor1 \\\n"
      "      --vtep tcp:192.0.2.9:6640 --election zk1:2181/l2gw");
  cli::add_text(app, "--router", "NAME", settings.router, "The physical-router's whole name in the graph")
      ->required();
  cli::add_text(app, "--vtep", "ADDRESS", settings.vtep.address,
                "unix:PATH, tcp:HOST:PORT or ssl:HOST:PORT; or ptcp:PORT[:ADDRESS] or pssl:PORT[:ADDRESS] if "
                "it dials in")
      ->required();
  cli::add_seconds(app, "--vtep-timeout", settings.vtep.timeout, "For each of its answers (10)");
  cli::add_file(app, "--vtep-ca", settings.vtep.ca, "The device's authority, or its own certificate");
  cli::add_file(app, "--vtep-cert", settings.vtep.cert, "Our certificate towards it");
  cli::add_file(app, "--vtep-key", settings.vtep.key, "That certificate's key");
  cli::add_text(app, "--election", "HOSTS/PATH", settings.election.address,
                "Write only while elected, through this ZooKeeper");
  cli::add_seconds(app, "--election-timeout", settings.election.session_timeout,
                   "How long a dead leader is waited for (10)");
  cli::add_seconds(app, "--resign-after", settings.resign_after,
                   "Make way after this long without the graph or the device (60)");
  cli::add_file(app, "--election-digest-file", settings.election_digest_file,
                "Holds USER:PASSWORD for that ZooKeeper");
  cli::add_file(app, "--cache", settings.connection.client.cache,
                "Start from the graph in this file, and keep it current");
  cli::add_text(app, "--introspect", "HOST:PORT", settings.introspect,
                "Serve the graph's status, metrics and page here");
  cli::add_file(app, "--release-token-file", settings.token_file,
                "Holds the secret that `ifmap release` needs")
      ->needs("--introspect");
  cli::add_sync(app, settings.connection);
  return cli::parse(app, arguments);
}

class Agent {
 public:
  explicit Agent(Settings settings)
      : settings_{std::move(settings)},
        vtep_{settings_.vtep, settings_.router},
        reconciler_{vtep_, {.on_status = Commentary{vtep_}}},
        client_{client_options()} {
    if (vtep_.link().is_listening())
      cli::log(LogLevel::info, "listening for the device at " + vtep_.link().address());
    if (!settings_.election_digest_file.empty())
      settings_.election.digest = cli::read_secret(settings_.election_digest_file);
    if (!settings_.introspect.empty()) {
      const std::string token = settings_.token_file.empty() ? "" : cli::read_secret(settings_.token_file);
      cli::log(
          LogLevel::info,
          "introspection at " +
              introspection_.emplace(client_, introspection::Options{settings_.introspect, token}).url());
    }
    settings_.election.address.empty() ? reconciler_.lead(0) : join_election();
    feed_ = client_.graph().subscribe_subgraph(walk_from(settings_.router),
                                               [this](const db::Changes&) { refresh(); });
    settings_feed_ =
        client_.graph().subscribe({.types = {vrouter_settings}}, [this](const db::Changes&) { refresh(); });
    client_.start();
    reviewer_ = std::jthread{std::bind_front(&Agent::keep_reviewing, this)};
  }
  Agent(const Agent&) = delete;
  Agent& operator=(const Agent&) = delete;
  ~Agent() {
    vtep_.link().stop_waiting();
    reviewer_ = {};
    client_.stop();
    client_.graph().wait_for_callbacks();
  }

 private:
  static constexpr std::chrono::milliseconds review_interval{200};

  ClientOptions client_options() {
    ClientOptions options = settings_.connection.client_options();
    options.on_state = [this](const Status&) { refresh(); };
    return options;
  }

  // These three run on the graph's delivery thread.

  void refresh() {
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
  bool has_earned_trust(const Status& status) {
    if (std::exchange(probation_began_, status.since) != status.since) probation_served_ = {};
    has_baseline_ = has_baseline_ || status.reason == "marker" ||
                    probation_served_ > settings_.connection.client.refill_period;
    return has_baseline_;
  }

  /// An agent that has lost the graph or the device must not keep out one that has both. A mere failover
  /// moves nothing.
  void review() {
    const Status status = client_.status();
    probation_served_ += review_interval;  // Not by the clock, which also runs while we are paused.
    if (is_on_probation_ && status.state == State::synced && has_earned_trust(status)) refresh();
    if (!election_) return;
    if (status.stale_since && is_older(*status.stale_since, settings_.resign_after))
      return election_->resign();
    const std::optional<reconcile::Problem> problem = reconciler_.status().device;
    if (!problem || !is_older(problem->since, settings_.resign_after)) return;
    election_->resign();
    election_->stand();
  }

  void keep_reviewing(const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any tick;
    std::unique_lock lock{mutex};
    while (!tick.wait_for(lock, stop, review_interval, [&] { return stop.stop_requested(); }))
      client_.graph().after_changes([this] { review(); });
  }

  static bool is_older(std::chrono::steady_clock::time_point time, std::chrono::milliseconds age) {
    return std::chrono::steady_clock::now() > time + age;
  }

  void join_election() {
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

  Settings settings_;
  Vtep vtep_;
  reconcile::Reconciler reconciler_;
  std::optional<ifmap_v1::zookeeper::Election> election_;
  std::set<std::string> remarks_;
  bool has_baseline_ = false;
  bool is_on_probation_ = false;
  std::chrono::steady_clock::time_point probation_began_;
  std::chrono::milliseconds probation_served_{};
  Client client_;
  std::optional<ifmap_v1::introspection::Server> introspection_;
  db::Feed feed_;
  db::Feed settings_feed_;
  std::jthread reviewer_;
};

}  // namespace
}  // namespace ifmap_v1::l2gw

int main(int argc, char** argv) {
  using namespace ifmap_v1;
  return cli::run_program("l2gw-agent", [&] {
    const cli::StopSignals signals;
    l2gw::Settings settings;
    if (!l2gw::parse(settings, {argv, static_cast<std::size_t>(argc)})) return cli::Exit::done;
    const l2gw::Agent agent{std::move(settings)};
    signals.wait();
    return cli::Exit::done;
  });
}
