// How long it takes from losing a server's socket to the first request at the next server.

#include <algorithm>
#include <future>
#include <iomanip>
#include <iostream>

#include "ifmap/client.hpp"
#include "ifmap/mock/generator.hpp"
#include "ifmap/mock/server.hpp"

namespace {

using namespace ifmap_v1;
using namespace std::chrono_literals;
using Milliseconds = std::chrono::duration<double, std::milli>;

void require(bool happened) {
  if (!happened) throw std::runtime_error{"the client did not get there"};
}

/// The clock starts just before the socket is closed, and stops when the next server has handled a login.
Milliseconds fail_over(mock::Server& first, mock::Server& second) {
  Client client{{.servers = {first.url(), second.url()},
                 .user = "bench",
                 .tls = {.pins = {first.certificate().pin, second.certificate().pin}}}};
  client.start();
  require(client.wait_until_synced(10min));
  require(first.wait_until([](const mock::Counters& now) { return now.idle_polls == 1; }, 1min));

  auto arrival = std::async(std::launch::async, [&, logins = second.counters().logins] {
    require(second.wait_until([&](const mock::Counters& now) { return now.logins > logins; }, 1min));
    return std::chrono::steady_clock::now();
  });
  first.inject({.kind = mock::Fault::Kind::cut, .operation = "poll", .times = 1});
  const auto start = std::chrono::steady_clock::now();
  first.mark();
  return arrival.get() - start;
}

void measure(std::size_t items, std::size_t runs) {
  // In this dialect the first request is a login that succeeds, so it can be counted.
  mock::Server first{{.dialect = mock::Dialect::juniper}};
  mock::Server second{{.dialect = mock::Dialect::juniper}};
  first.publish(mock::generate(items));
  first.mark();
  std::vector<double> times(runs);
  std::ranges::generate(times, [&] { return fail_over(first, second).count(); });
  std::ranges::sort(times);
  std::cout << std::fixed << std::setprecision(0) << "| " << items << " | " << runs << " | "
            << times[runs / 2] << " ms | " << times.back() << " ms |\n"
            << std::flush;
}

}  // namespace

int main() {
  try {
    std::cout << "| Items held | Failovers | Median | Slowest |\n|--:|--:|--:|--:|\n";
    measure(1000, 100);
    measure(100'000, 20);
    measure(1'000'000, 5);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
