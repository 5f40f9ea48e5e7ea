#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <iostream>
#include <system_error>
#include <thread>
#include <utility>

#include "base/time.hpp"
#include "ifmap/cli/commands.hpp"
#include "ifmap/cli/unknown_types.hpp"
#include "ifmap/client.hpp"
#include "ifmap/formats/events.hpp"
#include "ifmap/formats/json.hpp"
#include "ifmap/program/daemon.hpp"

namespace ifmap_v1::cli {

Exit run(const Watch& watch) {
  const StopSignals signals;
  std::atomic<int> write_error = 0;
  const auto flush = [&] {
    if (write_error != 0 || std::cout.flush()) return;
    write_error = errno;
    signals.interrupt();
  };

  const auto print = [&](const auto&... event) {
    const std::string time = in_utc(std::chrono::system_clock::now());
    if (watch.as_text) {
      std::cout << time << ' ' << formats::to_text(event...) << '\n';
    } else {
      std::string object = formats::to_json(event...);
      formats::add_member(object, "time", '"' + time + '"');
      std::cout << object << '\n';
    }
  };

  bool has_printed_a_change = false;
  bool has_checked_the_filters = watch.selector.is_everything();
  const db::Graph* graph = nullptr;
  ClientOptions options = watch.connection.client_options();
  options.on_state = [&](const Status& status) {
    print(status);
    flush();
    if (status.state != State::synced || std::exchange(has_checked_the_filters, true)) return;
    // Only a warning, because the first node of a type may be yet to come.
    std::string complaint = unknown_types(watch.selector, {graph});
    if (complaint.empty() && !has_printed_a_change) complaint = "nothing passes the filters";
    if (!complaint.empty()) log(LogLevel::warning, "so far, " + complaint);
  };
  Client client{options};
  graph = &client.graph();
  std::unique_ptr<introspection::Listeners> introspection = watch.introspection.serve(client, "watch");
  const auto print_all = [&](const db::Changes& changes) {
    has_printed_a_change = true;
    for (const db::Change& change : changes) print(change, watch.secrets);
    flush();
  };
  constexpr std::size_t most_per_call = 1000;  // Or the first call would hold a copy of the graph.
  const db::Feed feed = subscribe(client.graph(), watch.selector, print_all, most_per_call);
  client.start();
  keep_running(signals, Reader::needed, [&client] { return condition_of(client); });
  client.stop();
  // The last events get a moment to be written, but a reader that is stuck must not keep us alive.
  std::thread{[] {
    std::this_thread::sleep_for(std::chrono::seconds{2});
    std::quick_exit(static_cast<int>(Exit::done));
  }}.detach();
  introspection.reset();  // That exit would leave the socket behind.
  client.graph().wait_for_callbacks();

  // A reader that has seen enough, such as `head`, is no failure.
  if (write_error == 0 || write_error == EPIPE) return Exit::done;
  throw std::system_error{write_error, std::generic_category(), "cannot write the output"};
}

}  // namespace ifmap_v1::cli
