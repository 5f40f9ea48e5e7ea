#include "tests/bench/standby.hpp"

#include <array>
#include <thread>

#include <fmt/format.h>

#include "base/time.hpp"
#include "tests/bench/measuring.hpp"
#include "tests/support/observed.hpp"

namespace ifmap_v1::bench {
namespace {

using namespace std::chrono_literals;

/// Of one process. Times are medians, in seconds.
struct Figures {
  double megabytes = 0;
  double peak_megabytes = 0;
  double update = 0;
  double failover = 0;
  double slowest_failover = 0;
  double hang = 0;
};

/// A client between two servers that get the same batches, each an update with its marker.
class Trial {
 public:
  Trial(std::array<const ReplayServer*, 2> servers, const ClientOptions& options)
      : servers_{servers}, has_standby_{options.standby}, client_{options} {
    for (const ReplayServer* server : servers_) {
      server->control().updates_wanted = 0;
      server->control().is_hung = false;
    }
    sync(client_);
    bring_level();
  }

  Figures run() {
    Figures figures{megabytes_in_use("VmRSS:"), megabytes_in_use("VmHWM:"), time_updates()};
    std::vector<double> failovers(3);
    for (double& time : failovers) {
      time = time_failover([](Control& source) { send(source, Traffic::hang_up, 1); });
      bring_level();
    }
    figures.failover = median(failovers);
    figures.slowest_failover = std::ranges::max(failovers);
    figures.hang = time_failover([](Control& source) { source.is_hung = true; });
    return figures;
  }

 private:
  struct Arrival {
    std::uint64_t generation = 0;
    TimePoint at;
  };

  [[nodiscard]] Control& server(bool is_source) const {
    const bool is_first_the_source = client_.status().server == servers_[0]->url();
    return servers_.at(is_first_the_source == is_source ? 0 : 1)->control();
  }

  /// Returns when its callback came.
  TimePoint publish(std::initializer_list<Control*> servers) {
    ++generation_;
    for (Control* each : servers) {
      each->generation = generation_;
      send(*each, Traffic::batch, 1);
    }
    require(arrival_.becomes([this](const Arrival& last) { return last.generation == generation_; }));
    return arrival_.get().at;
  }

  /// A server's snapshot is that of generation 1, so a new standby needs one more batch.
  void bring_level() {
    if (!has_standby_) return std::this_thread::sleep_for(2s);  // Until the lost server may be tried again.
    require(test::eventually([this] { return standby().ready || standby().reason.starts_with("behind"); }));
    publish({&server(true), &server(false)});
    require(test::eventually([this] { return standby().ready; }));
  }

  [[nodiscard]] StandbyStatus standby() const { return client_.status().standby.value(); }

  /// Each server sends its copy at a moment of its own, within the same millisecond.
  double time_updates() {
    Control& source = server(true);
    Control& other = server(false);
    std::vector<double> times(2000);
    for (double& time : times) {
      const TimePoint arrived = has_standby_ ? publish({&source, &other}) : publish({&source});
      time = Seconds{arrived - source.update_sent_at.load()}.count();
      while (other.updates_wanted > 0) std::this_thread::sleep_for(100us);
    }
    return median(times);
  }

  /// From the fault to the callback for a batch that the other server gets at that moment.
  double time_failover(const std::function<void(Control&)>& strike) {
    Control& other = server(false);
    const TimePoint start = std::chrono::steady_clock::now();
    strike(server(true));
    return Seconds{publish({&other}) - start}.count();
  }

  void on_changes(const db::Changes& changes) {
    const TimePoint now = std::chrono::steady_clock::now();
    const auto& node = std::get<db::NodeChange>(changes.front());
    if (node.kind != db::ChangeKind::changed) return;
    arrival_.set({std::stoull(node.after.at(0).value.content), now});
  }

  std::array<const ReplayServer*, 2> servers_;
  bool has_standby_;
  std::uint64_t generation_ = 1;
  test::Observed<Arrival> arrival_;
  Client client_;
  db::Feed feed_ = client_.graph().subscribe({.types = {"virtual-router"}, .only_changed_properties = true},
                                             [this](const db::Changes& changes) { on_changes(changes); });
};

}  // namespace

void measure_standby(std::size_t items) {
  const mock::Certificate certificate = mock::make_certificate("benchmark");
  const ReplayServer first{items, certificate};
  const ReplayServer second{items, certificate};
  ClientOptions options{.servers = {first.url(), second.url()}, .tls = {.pins = {certificate.pin}}};

  // In turns, so that a busy moment of the machine hits both alike.
  std::array<std::vector<Figures>, 2> results;
  auto& figures = shared<Figures>();
  for (std::size_t run = 0; run < 6; ++run) {
    options.standby = run % 2 == 1;
    run_child([&] { figures = Trial{{&first, &second}, options}.run(); });
    results.at(run % 2).push_back(figures);
  }

  const auto print_row = [&](std::string_view name, double Figures::* field, double scale,
                             std::string_view unit, double (*summary)(std::vector<double>) = median) {
    fmt::print("| {} |", name);
    for (const std::vector<Figures>& one_way : results) {
      std::vector<double> values(one_way.size());
      std::ranges::transform(one_way, values.begin(), field);
      fmt::print(" {:.1f} {} |", summary(values) * scale, unit);
    }
    fmt::print("\n");
  };
  fmt::print("\n| {} items | Without a standby | With |\n|---|--:|--:|\n", items);
  print_row("The source is lost", &Figures::failover, 1e3, "ms");
  print_row("The slowest of those", &Figures::slowest_failover, 1e3, "ms",
            [](std::vector<double> values) { return std::ranges::max(values); });
  print_row("The source hangs", &Figures::hang, 1, "s");
  print_row("Memory", &Figures::megabytes, 1, "MB");
  print_row("Peak memory", &Figures::peak_megabytes, 1, "MB");
  print_row("One update", &Figures::update, 1e6, "µs");
}

}  // namespace ifmap_v1::bench
