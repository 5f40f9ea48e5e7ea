#include "tests/bench/publishing.hpp"

#include <fmt/format.h>

#include "ifmap/mock/generator.hpp"
#include "ifmap/publisher.hpp"
#include "tests/bench/measuring.hpp"
#include "tests/bench/replies.hpp"
#include "tests/bench/trials.hpp"

namespace ifmap_v1::bench {
namespace {

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return Seconds{std::chrono::steady_clock::now() - start}.count();
}

/// In turns, so that a busy moment of the machine hits both alike.
void compare_cold_syncs(std::size_t items) {
  const mock::Certificate certificate = mock::make_certificate("benchmark");
  const ReplayServer plain{items, certificate};
  const ReplayServer with_digest{items, certificate, Marking::with_a_digest};
  Cost& cost = shared<Cost>();
  const auto time_of = [&](const ReplayServer& server) {
    run_child(
        [&] { cost = start_from_cache({.servers = {server.url()}, .tls = {.pins = {certificate.pin}}}); });
    return cost.seconds;
  };
  std::vector<double> without;
  std::vector<double> with;
  for (int run = 0; run < 15; ++run) {
    if (run % 2 == 0) without.push_back(time_of(plain));
    with.push_back(time_of(with_digest));
    if (run % 2 == 1) without.push_back(time_of(plain));
  }
  fmt::print("\nA cold sync of {} items: {:.3f} s, and {:.3f} s with a digest ({:+.1f}%)\n", items,
             median(without), median(with), 100 * ((median(with) / median(without)) - 1));
}

void measure_edits(std::size_t items) {
  const mock::Server server;
  Publisher publisher{{{server.url()}, "publisher", "any", {.pins = {server.certificate().pin}}}};
  std::uint64_t generation = 0;
  {
    db::Graph graph;
    db::Stage stage{graph};
    for (const db::Item& item : mock::generate(items)) stage.update(item);
    stage.commit();
    publisher.replace(graph, generation).check();
  }
  require(publisher.wait_until_published(std::chrono::minutes{10}));

  constexpr std::size_t edits = 1000;
  const std::uint64_t requests_before = publisher.status().servers[0].requests;
  std::vector<double> calls;
  std::vector<double> totals;
  while (generation < edits) {
    const Batch edit{{{router(0), {}, contrail_metadata("display-name", std::to_string(++generation))}}};
    totals.push_back(seconds_of([&] {
      calls.push_back(seconds_of([&] { publisher.apply(edit, generation).check(); }));
      require(publisher.wait_until_published(std::chrono::minutes{1}));
    }));
  }
  fmt::print("| {} | {:.0f} µs | {:.0f} µs | {:.1f} |\n", items, median(calls) * 1e6, median(totals) * 1e6,
             static_cast<double>(publisher.status().servers[0].requests - requests_before) / edits);
}

}  // namespace

void measure_publishing(std::size_t items) {
  compare_cold_syncs(items);
  fmt::print(
      "\n| One edit, in so many items | `apply` | Until it is published | Requests |\n|--:|--:|--:|--:|\n");
  for (const std::size_t size : {std::size_t{1000}, items}) run_child([size] { measure_edits(size); });
}

}  // namespace ifmap_v1::bench
