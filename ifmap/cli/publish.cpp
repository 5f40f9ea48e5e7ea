#include <algorithm>
#include <set>
#include <thread>

#include <fmt/format.h>

#include "base/escape.hpp"
#include "ifmap/cli/commands.hpp"
#include "ifmap/cli/file_watch.hpp"
#include "ifmap/program/daemon.hpp"
#include "ifmap/publisher.hpp"

namespace ifmap_v1::cli {
namespace {

using Step = PublishedServer::State;

constexpr std::chrono::milliseconds look_interval{100};
/// Without --follow, a server is given up after this many failures.
constexpr std::uint64_t most_failures = 3;

Snapshot read_whole_dump(const Publish& command) {
  Snapshot file = read_xml_dump(command.file, command.connection, "publish");
  if (file.complete || command.force) return file;
  throw std::invalid_argument{fmt::format("{} may be incomplete: {}; if it is whole, give --force",
                                          printable(command.file.string()), file.reason)};
}

PublisherOptions publisher_options(const Connection& connection, const std::string& database) {
  const ClientOptions client = connection.options_with_servers();
  return Login::of(client).in(PublisherOptions{.servers = client.servers,
                                               .root = client.root,
                                               .database = database,
                                               .probe_interval = client.probe_interval,
                                               .probe_timeout = client.probe_timeout,
                                               .limits = client.limits,
                                               .on_log = client.on_log});
}

/// A publisher, and the choice of its generations, which a file may lack or repeat.
class FilePublisher {
 public:
  FilePublisher(const Publish& command, const Snapshot& file)
      : command_{&command},
        first_marker_{overridden(file.marker, command.marker)},
        publisher_{publisher_options(command.connection, first_marker_.database)} {
    publisher_.replace(file.graph, first_marker_.generation.value_or(1)).check();
  }

  [[nodiscard]] PublisherStatus status() const { return publisher_.status(); }

  /// A backup is older than what the servers show, and clients would take it for a server that is behind. A
  /// server that gets ahead later has another publisher, and outbidding that would never end.
  void pass_the_servers() {
    const PublisherStatus now = status();
    for (const PublishedServer& server : now.servers) {
      if (server.state == Step::current) settled_.insert(server.server);
      if (server.state != Step::ahead || command_->marker.generation ||
          !settled_.insert(server.server).second)
        continue;
      if (server.generation < now.generation || server.generation == UINT64_MAX) continue;
      const std::uint64_t next = server.generation.value() + 1;
      log(LogLevel::info, fmt::format("going on with generation {}", next));
      return publisher_.apply({}, next).check();
    }
  }

  [[nodiscard]] bool is_done_with(const PublishedServer& server, const PublisherStatus& now) const {
    const bool stays_ahead = server.state == Step::ahead && server.generation >= now.generation &&
                             (command_->marker.generation || settled_.contains(server.server));
    const bool is_hopeless = server.state == Step::connecting && server.failures >= most_failures;
    return server.state == Step::current || stays_ahead || is_hopeless;
  }

  /// Throws if the file is bad, and has then changed nothing.
  void read_again() {
    const Snapshot file = read_whole_dump(*command_);
    const Marker own = file.marker.value_or(Marker{});
    // No one has looked at this file, so --force does not excuse that.
    if (own.digest && !file.complete)
      throw std::invalid_argument{printable(command_->file.string()) +
                                  " is damaged or edited: " + file.reason};
    if (file.marker && command_->marker.database.empty() && own.database != first_marker_.database) {
      throw std::invalid_argument{fmt::format("the file is of the database '{}', and not of '{}'",
                                              printable(own.database), printable(first_marker_.database))};
    }
    const PublisherStatus now = status();
    // Reading it has compared any digest of its own with its items.
    const db::Digest digest = own.digest ? *own.digest : digest_of(file);
    if (digest == now.digest && own.generation <= now.generation) return;
    const std::uint64_t next = std::max(own.generation.value_or(0), now.generation.value() + 1);
    publisher_.replace(file.graph, next).check();
    log(LogLevel::info,
        fmt::format("{} has changed, and is generation {}", printable(command_->file.string()), next));
  }

 private:
  const Publish* command_;
  Marker first_marker_;
  Publisher publisher_;
  std::set<std::string> settled_;  ///< Servers that have been current, or have been passed once.
};

PublisherStatus publish_once(const Publish& command) {
  FilePublisher publisher{command, read_whole_dump(command)};
  while (true) {
    publisher.pass_the_servers();
    PublisherStatus now = publisher.status();
    if (std::ranges::all_of(now.servers, [&](const auto& each) { return publisher.is_done_with(each, now); }))
      return now;
    std::this_thread::sleep_for(look_interval);
  }
}

Exit judge(const PublisherStatus& status) {
  Exit worst = Exit::done;
  const auto complain = [&](Exit exit, const PublishedServer& server, const std::string& message) {
    log(LogLevel::error, server.server + ": " + message);
    worst = std::max(worst, exit);
  };
  for (const PublishedServer& server : status.servers) {
    if (server.state == Step::ahead) {
      complain(Exit::bad_input, server,
               fmt::format("not published; give a --generation above {}, or a new --database",
                           server.generation.value_or(0)));
    } else if (server.state != Step::current) {
      complain(Exit::no_server, server, "not published: " + server.last_error.value_or(Error{}).message);
    } else if (server.contested_items > 0) {
      complain(Exit::different, server,
               fmt::format("{} of the items keep another publisher's value; publish as that user",
                           server.contested_items));
    }
  }
  return worst;
}

void follow(const Publish& command) {
  const StopSignals signals;
  FileWatch watch{command.file};
  FilePublisher publisher{command, read_whole_dump(command)};
  const std::jthread follower{[&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(look_interval)) {
      try {
        publisher.pass_the_servers();
        if (watch.has_changed()) publisher.read_again();
      } catch (const std::exception& error) {
        log(LogLevel::warning, std::string{error.what()} + "; the last good file stays published");
      }
    }
  }};
  keep_running(signals, Reader::not_needed);
}

}  // namespace

Exit run(const Publish& command) {
  if (!command.follows) return judge(publish_once(command));
  if (command.file == "-") throw std::invalid_argument{"--follow needs a file, not standard input"};
  follow(command);
  return Exit::done;
}

}  // namespace ifmap_v1::cli
