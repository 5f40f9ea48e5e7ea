#include <cstdlib>
#include <future>
#include <thread>

#include "ifmap/cli/file_publisher.hpp"
#include "ifmap/cli/file_watch.hpp"
#include "ifmap/program/daemon.hpp"

namespace ifmap_v1::cli {
namespace {

using Phase = FilePublisher::Phase;

Exit publish_once(const Publish& command) {
  FilePublisher publisher{command, read_xml_dump(command)};
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds{10})) {
    const Phase phase = publisher.look_at_servers();
    if (phase == Phase::refused) return Exit::bad_input;
    if (const std::optional<Exit> exit = phase == Phase::writing ? publisher.outcome() : std::nullopt)
      return *exit;
  }
}

/// Returns if it refuses to begin, or is told to stop.
Exit keep_publishing(const Publish& command, FilePublisher& publisher, FileWatch& watch,
                     const std::stop_token& stop) {
  for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds{100})) {
    const Phase phase = publisher.look_at_servers();
    if (phase == Phase::refused) return Exit::bad_input;
    if (phase == Phase::writing)
      watch.look([&] { return read_xml_dump(command); },
                 [&](const Snapshot& file) { publisher.take_up(file); });
  }
  return Exit::done;
}

Exit follow(const Publish& command) {
  const StopSignals signals;
  FileWatch watch{command.file};
  FilePublisher publisher{command, read_xml_dump(command)};
  std::packaged_task<Exit(const std::stop_token&)> work{
      [&](const std::stop_token& stop) { return keep_publishing(command, publisher, watch, stop); }};
  std::future<Exit> outcome = work.get_future();
  std::jthread follower{[&](const std::stop_token& stop) {
    work(stop);
    signals.interrupt();  // If it has failed, the process must not live on as if all were well.
  }};
  keep_running(signals, Reader::not_needed);
  follower.request_stop();
  // It may be waiting for a file system that hangs, and has nothing to finish.
  if (outcome.wait_for(std::chrono::seconds{2}) == std::future_status::timeout)
    std::quick_exit(static_cast<int>(Exit::done));
  return outcome.get();
}

}  // namespace

Exit run(const Publish& command) {
  if (!command.follows) return publish_once(command);
  if (command.file == "-") throw std::invalid_argument{"--follow needs a file, not standard input"};
  return follow(command);
}

}  // namespace ifmap_v1::cli
