// What one change costs on a graph of a million items, with one live subgraph and with 2,000.

#include <algorithm>
#include <atomic>
#include <iomanip>
#include <iostream>

#include "ifmap/db/stage.hpp"
#include "ifmap/mock/generator.hpp"
#include "ifmap/names.hpp"

namespace {

using namespace ifmap;

/// The median time from handing a change to the stage until the callbacks have run.
double microseconds_per_change(db::Graph& graph, db::Stage& stage, const std::vector<db::Item>& changes) {
  std::vector<double> times;
  for (const db::Item& item : changes) {
    const auto start = std::chrono::steady_clock::now();
    stage.update(item);
    stage.commit();
    graph.wait_for_callbacks();
    times.push_back(
        std::chrono::duration<double, std::micro>{std::chrono::steady_clock::now() - start}.count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void run() {
  db::Graph graph;
  db::Stage stage{graph};
  for (const db::Item& item : mock::generate(1'000'000)) stage.update(item);
  stage.commit();
  const auto router = [](std::size_t number) {
    return db::NodeId{"virtual-router", "default-global-system-config:compute-" + std::to_string(1 + number)};
  };

  std::cout
      << "| Subgraphs | A property in one | A new VM in one | Callbacks a change |\n|--:|--:|--:|--:|\n";
  std::atomic<std::size_t> calls = 0;
  std::vector<db::Feed> feeds;
  for (const std::size_t wanted : {1U, 2000U}) {
    while (feeds.size() < wanted) {
      db::Walk share{router(feeds.size()),
                     {{"virtual-router", {"virtual-router-virtual-machine"}},
                      {"virtual-machine", {"virtual-machine-interface-virtual-machine"}},
                      {"virtual-machine-interface", {"virtual-machine-interface-virtual-network"}}}};
      feeds.push_back(graph.subscribe_subgraph(std::move(share), [&](const db::Changes&) { ++calls; }));
    }
    graph.wait_for_callbacks();
    calls = 0;
    std::vector<db::Item> properties;
    std::vector<db::Item> machines;
    for (std::size_t number = 0; number < 25; ++number) {
      const std::string text = std::to_string(wanted + number + (wanted * 100));
      properties.push_back({router(0), {}, contrail_metadata("display-name", text)});
      machines.push_back({router(0), db::NodeId{"virtual-machine", text},
                          contrail_metadata("virtual-router-virtual-machine")});
    }
    std::cout << std::fixed << std::setprecision(0) << "| " << wanted << " | "
              << microseconds_per_change(graph, stage, properties) << " µs | "
              << microseconds_per_change(graph, stage, machines) << " µs | "
              << static_cast<double>(calls) / static_cast<double>(properties.size() + machines.size())
              << " |\n";
  }
}

}  // namespace

int main() {
  try {
    run();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
