#include "ifmap/program/daemon.hpp"

#include <algorithm>

#include "base/escape.hpp"
#include "base/rotating.hpp"
#include "ifmap/client/client_access.hpp"
#include "ifmap/client/reporter.hpp"
#include "ifmap/program/console.hpp"
#include "ifmap/program/systemd.hpp"

namespace ifmap_v1::cli {
namespace {

std::chrono::milliseconds tick_interval() {
  constexpr std::chrono::milliseconds longest = std::chrono::seconds{5};
  const std::chrono::microseconds watchdog = systemd_watchdog_time().value_or(3 * longest);
  return std::clamp(std::chrono::floor<std::chrono::milliseconds>(watchdog / 3), std::chrono::milliseconds{1},
                    longest);
}

void log_all(const std::vector<FileNews>& all_news) {
  for (const FileNews& news : all_news) log(client::level_of(news), news.text);
}

void reload() {
  const std::vector<FileNews> all_news = RotatingFiles::check_all(true);
  if (all_news.empty()) log(LogLevel::info, "SIGHUP: no option names a file that could be read again");
  log_all(all_news);
}

}  // namespace

void keep_running(const StopSignals& signals, Reader reader, const std::function<std::string()>& condition) {
  // Ready means running, not synced. Or systemd would restart us for as long as the servers are down.
  const bool has_systemd = notify_systemd("READY=1");
  const auto tick = [&] {
    log_all(RotatingFiles::check_all(false));
    if (has_systemd) notify_systemd("WATCHDOG=1\nSTATUS=" + (condition ? condition() : ""));
  };
  signals.wait({.needs_a_reader = reader == Reader::needed,
                .on_hangup = reload,
                .on_tick = tick,
                .tick_interval = tick_interval()});
  notify_systemd("STOPPING=1");
}

std::string condition_of(const Client& client) {
  ClientAccess::wait_for_its_thread(client);
  const Status status = client.status();
  return printable(std::string{to_string(status.state)} +
                   (status.server.empty() ? "" : " on " + status.server) + " (" + status.reason + ")");
}

}  // namespace ifmap_v1::cli
