#include "tests/bench/trials.hpp"

#include <algorithm>
#include <thread>

#include <fmt/format.h>

#include "ifmap/client.hpp"
#include "ifmap/contrail_share.hpp"
#include "ifmap/introspection.hpp"
#include "ifmap/snapshot.hpp"
#include "tests/bench/loopback.hpp"
#include "tests/bench/measuring.hpp"
#include "tests/bench/replies.hpp"
#include "tests/support/observed.hpp"

namespace ifmap_v1::bench {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

void print_latencies(std::string_view name, std::vector<double> times) {
  std::ranges::sort(times);
  fmt::print("| {} | {:.0f} µs | {:.0f} µs |\n", name, times[times.size() / 2] * 1e6,
             times[times.size() * 99 / 100] * 1e6);
}

/// The clock starts before the server encrypts the update, which is a little earlier than its last byte
/// arrives.
class Stopwatch {
 public:
  explicit Stopwatch(Control& control) : control_{&control} {}

  db::OnChanges callback() {
    return [this](const db::Changes&) {
      const Seconds taken = Clock::now() - control_->update_sent_at.load();
      times_.change([&](std::vector<double>& times) { times.push_back(taken.count()); });
    };
  }

  /// The next update is asked for when the last has come, so none is merged with another.
  std::vector<double> time(Traffic traffic, std::size_t updates) {
    times_.set({});
    for (std::size_t done = 0; done < updates; ++done) {
      send(*control_, traffic, 1);
      require(times_.becomes([&](const std::vector<double>& times) { return times.size() > done; }));
    }
    return times_.get();
  }

  void print_row(std::string_view name, Traffic traffic) {
    print_latencies(name, time(traffic, 2 * subgraph_count));
  }

 private:
  Control* control_;
  test::Observed<std::vector<double>> times_;
};

}  // namespace

SyncCosts sync_twice(ClientOptions options, Control& control) {
  test::Observed<std::vector<Clock::time_point>> syncs;
  std::atomic<Clock::time_point> connecting;
  options.retry_delay = 1ms;
  options.on_state = [&](const Status& status) {
    if (status.state == State::connecting) connecting = status.since;
    if (status.state == State::synced) syncs.change([](auto& times) { times.push_back(Clock::now()); });
  };
  const auto cost_of = [&](std::size_t sync) {
    require(syncs.becomes([&](const auto& times) { return times.size() == sync; }));
    return Cost{Seconds{syncs.get().back() - connecting.load()}.count(), megabytes_in_use("VmHWM:")};
  };

  const Clock::time_point start = Clock::now();
  Client client{options};
  client.start();
  SyncCosts costs{.cold = cost_of(1)};
  require(client.graph().read().counts().items() > 0);
  costs.cold.seconds = Seconds{Clock::now() - start}.count();
  const db::Difference first = client.status().counters.committed;
  send(control, Traffic::hang_up, 1);
  costs.resync = cost_of(2);
  const db::Difference both = client.status().counters.committed;
  costs.changes_reported = both.added - first.added + both.changed + both.deleted;
  return costs;
}

Cost start_from_cache(const ClientOptions& options) {
  const Clock::time_point start = Clock::now();
  Client client{options};
  if (client.graph().read().counts().items() == 0) sync(client);
  return {Seconds{Clock::now() - start}.count(), megabytes_in_use("VmHWM:")};
}

void measure_loopback() {
  print_latencies("A bare round trip on loopback", time_round_trips(2 * subgraph_count));
}

void measure_updates_while_saving(const ClientOptions& options, Control& control) {
  Stopwatch stopwatch{control};
  Client client{options};
  const db::Feed feed = client.graph().subscribe({{"virtual-router"}}, stopwatch.callback());
  sync(client);
  client.graph().wait_for_callbacks();
  const std::filesystem::path being_written = options.cache.string() + ".new";
  while (!exists(being_written)) std::this_thread::sleep_for(1ms);
  std::vector<double> times;
  while (exists(being_written)) times.push_back(stopwatch.time(Traffic::properties, 1).front());
  print_latencies("A property, while the cache is saved", times);
}

void measure_updates(const ClientOptions& options, Control& control) {
  Stopwatch stopwatch{control};
  Client client{options};
  sync(client);
  db::Feed feed = client.graph().subscribe({{"virtual-router"}, {"security-group-virtual-machine"}},
                                           stopwatch.callback());
  client.graph().wait_for_callbacks();
  stopwatch.print_row("A property", Traffic::properties);
  {
    const db::View view = client.graph().read();
    stopwatch.print_row("A property, with a view held open", Traffic::properties);
  }
  {
    const introspection::Server introspection{client, {}};
    stopwatch.print_row("A property, with introspection listing each change", Traffic::properties);
  }
  stopwatch.time(Traffic::build_hub, 1);
  stopwatch.print_row("A link at a node with 100,000", Traffic::hub_links);

  feed = client.graph().subscribe_subgraph({hub(), {{hub().type, {"security-group-virtual-machine"}}}},
                                           stopwatch.callback());
  client.graph().wait_for_callbacks();
  stopwatch.print_row("The same, in a subgraph that holds them all", Traffic::hub_links);
  feed = {};

  std::vector<db::Feed> shares;
  for (std::size_t number = 0; number < subgraph_count; ++number) {
    db::Walk share{router(number),
                   {{"virtual-router", {"virtual-router-virtual-machine"}},
                    {"virtual-machine", {"virtual-machine-interface-virtual-machine"}},
                    {"virtual-machine-interface", {"virtual-machine-interface-virtual-network"}}}};
    shares.push_back(client.graph().subscribe_subgraph(std::move(share), stopwatch.callback()));
  }
  client.graph().wait_for_callbacks();
  stopwatch.print_row("A property, with 2,000 subgraphs", Traffic::properties);
  stopwatch.print_row("A link, with 2,000 subgraphs", Traffic::machines);

  shares.clear();
  const Clock::time_point start = Clock::now();
  const db::OnDelivery on_delivery = [count = stopwatch.callback()](const db::Delivery& call) {
    count(call.changes);
  };
  for (std::size_t number = 0; number < subgraph_count; ++number) {
    const std::string name = router(number).name;
    shares.push_back(client.graph().subscribe_subgraph(contrail_share(name), {name}, on_delivery));
  }
  client.graph().wait_for_callbacks();
  const Seconds subscribing = Clock::now() - start;
  stopwatch.print_row("A property, with 2,000 of Contrail's shares", Traffic::properties);
  stopwatch.print_row("A link, with 2,000 of Contrail's shares", Traffic::machines);
  fmt::print("\nSubscribing to those shares and delivering them takes {:.2f} s.\n", subscribing.count());
}

void measure_churn(const ClientOptions& options, Control& control, std::size_t changes,
                   const Readers& readers) {
  std::optional<Snapshot> another;
  if (readers.read_another_graph) another = fetch(options).value();
  Client client{options};
  sync(client);
  const db::Feed feed =
      client.graph().subscribe({.link_types = {"security-group-virtual-machine"}}, [](const db::Changes&) {});
  const db::Graph& graph = another ? another->graph : client.graph();

  std::atomic<std::size_t> reads = 0;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread{[&](const std::stop_token& stop) {
      for (std::size_t number = 0; !stop.stop_requested(); ++number) {
        std::this_thread::sleep_for(readers.rest);
        const db::NodeId id = router(number % subgraph_count);
        const db::View view = graph.read();
        if (const auto node = view.find(id.type, id.name))
          std::ignore = node->neighbors("virtual-router-virtual-machine");
        ++reads;
      }
    }};
  }
  const auto committed = [&client, before = client.status().counters.committed.added] {
    const db::Difference total = client.status().counters.committed;
    return total.added + total.changed + total.deleted - before;
  };
  const Clock::time_point start = Clock::now();
  send(control, Traffic::churn, SIZE_MAX);
  for (const std::size_t tenths : {1U, 10U}) {
    while (committed() < changes * tenths / 10) {
      require(client.status().state == State::synced || client.status().state == State::waiting);
      std::this_thread::sleep_for(20ms);
    }
    const double seconds = Seconds{Clock::now() - start}.count();
    fmt::print("| {} | {} | {:.0f} | {:.0f} | {:.0f} MB |\n", readers.description, changes * tenths / 10,
               static_cast<double>(committed()) / seconds, static_cast<double>(reads) / seconds,
               megabytes_in_use("VmRSS:"));
  }
  send(control, Traffic::none, 0);
}

}  // namespace ifmap_v1::bench
