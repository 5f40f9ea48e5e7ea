#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <iostream>
#include <system_error>
#include <thread>

#include "ifmap/cli/commands.hpp"
#include "ifmap/cli/signals.hpp"
#include "ifmap/client.hpp"
#include "ifmap/output.hpp"

namespace ifmap::cli {

Exit run(const Watch& watch) {
  const StopSignals signals;
  std::atomic<int> write_error = 0;
  const auto flush = [&] {
    if (write_error != 0 || std::cout.flush()) return;
    write_error = errno;
    signals.interrupt();
  };

  ClientOptions options = watch.connection.client_options();
  options.on_state = [&](const Status& status) {
    std::cout << to_json(status) << '\n';
    flush();
  };
  Client client{options};
  const db::Feed feed = client.graph().subscribe({}, [&](const db::Changes& changes) {
    for (const db::Change& change : changes) std::cout << to_json(change) << '\n';
    flush();
  });
  client.start();
  signals.wait();
  client.stop();
  // The last events get a moment to be written, but a reader that is stuck must not keep us alive.
  std::thread{[] {
    std::this_thread::sleep_for(std::chrono::seconds{2});
    std::quick_exit(static_cast<int>(Exit::done));
  }}.detach();
  client.graph().wait_for_callbacks();

  // A reader that has seen enough, such as `head`, is no failure.
  if (write_error == 0 || write_error == EPIPE) return Exit::done;
  throw std::system_error{write_error, std::generic_category(), "cannot write the output"};
}

}  // namespace ifmap::cli
