#include "ifmap/cli/file_publisher.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/escape.hpp"

namespace ifmap_v1::cli {
namespace {

using Step = PublishedServer::State;

/// Without --follow, a server is given up after this many failures.
constexpr std::uint64_t most_failures = 3;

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

/// In milliseconds, so it is above any generation that was counted up from 1, or from an earlier time.
std::uint64_t generation_by_the_clock() {
  const auto since_1970 = std::chrono::system_clock::now().time_since_epoch();
  return static_cast<std::uint64_t>(since_1970 / std::chrono::milliseconds{1});
}

}  // namespace

Snapshot read_whole_dump(const Publish& command) {
  const Connection& connection = command.connection;
  Snapshot file =
      read_files({command.file}, {.root = parse_node(connection.root), .limits = connection.client.limits})
          .value();
  log_warnings(file);
  if (file.from_json) throw std::invalid_argument{"a JSON dump has lost its namespaces; publish an XML dump"};
  if (file.complete || command.force) return file;
  throw std::invalid_argument{fmt::format("{} may be incomplete: {}; if it is whole, give --force",
                                          printable(command.file.string()), file.reason)};
}

FilePublisher::FilePublisher(const Publish& command, const Snapshot& file)
    : command_{&command},
      first_marker_{overridden(file.marker, command.marker)},
      is_generation_exact_{command.marker.generation && !command.follows},
      options_{publisher_options(command.connection, first_marker_.database)},
      record_{options_},
      core_{options_, {.waits_to_write = true, .heeds_objections = !command.force}} {
  const std::optional<std::uint64_t> recorded =
      is_generation_exact_ ? std::nullopt : record_.lowest_for(digest_of(file));
  const std::optional<std::uint64_t> known = std::max(first_marker_.generation, recorded);
  knows_a_generation_ = known.has_value();
  core_.replace(file.graph, known.value_or(1)).check();
}

std::vector<FilePublisher::Server> FilePublisher::servers() const {
  const std::vector<std::optional<std::string>> objections = core_.objections();
  const PublisherStatus now = core_.status();
  std::vector<Server> servers;
  for (const PublishedServer& each : now.servers) {
    const bool is_ahead = each.state == Step::ahead && each.generation >= now.generation;
    servers.push_back({each, objections[servers.size()], is_ahead});
  }
  return servers;
}

/// Empty if the server can be published to.
std::string FilePublisher::refusal_of(const Server& server) const {
  if (!server.objection.value_or("").empty())
    return server.objection.value() + "; if that is meant, give --force";
  const bool can_be_passed =
      !is_generation_exact_ && server.generation != UINT64_MAX && !settled_.contains(server.server);
  if (!server.is_ahead || can_be_passed) return {};
  return fmt::format("it has shown generation {}; give a --generation above that",
                     server.generation.value_or(0));
}

FilePublisher::Phase FilePublisher::look_at_servers() {
  if (phase_ == Phase::reading) {
    phase_ = decide_whether_to_write();
  } else {
    pass_a_server(servers());
  }
  return phase_;
}

FilePublisher::Phase FilePublisher::decide_whether_to_write() {
  const std::vector<Server> all = servers();
  if (!std::ranges::all_of(all, [](const Server& each) { return each.objection || each.failures > 0; }))
    return Phase::reading;

  bool is_refused = false;
  for (const Server& server : all) {
    const std::string refusal = refusal_of(server);
    if (!refusal.empty()) log(LogLevel::error, server.server + ": nothing is published: " + refusal);
    is_refused = is_refused || !refusal.empty();
    knows_a_generation_ = knows_a_generation_ || server.generation;
  }
  if (is_refused) return Phase::refused;
  if (pass_a_server(all)) return Phase::reading;

  const PublisherStatus now = core_.status();
  const std::uint64_t generation =
      record(knows_a_generation_ ? now.generation.value() : generation_by_the_clock(), now.digest);
  if (generation > now.generation) core_.apply({}, generation).check();
  core_.allow_writes();
  return Phase::writing;
}

/// A backup is older than what the servers show, and clients would take it for a server that is behind. A
/// server that gets ahead later has another publisher, and outbidding that would never end.
bool FilePublisher::pass_a_server(const std::vector<Server>& servers) {
  const Server* furthest = nullptr;
  for (const Server& server : servers) {
    if (server.state == Step::current) settled_.insert(server.server);
    if (server.is_ahead && refusal_of(server).empty() &&
        (furthest == nullptr || server.generation > furthest->generation))
      furthest = &server;
  }
  if (furthest == nullptr) return false;
  const std::uint64_t next = record(furthest->generation.value() + 1, core_.status().digest);
  core_.apply({}, next).check();
  settled_.insert(furthest->server);
  log(LogLevel::info, fmt::format("{} has shown generation {}; going on with generation {}", furthest->server,
                                  furthest->generation.value(), next));
  return true;
}

std::uint64_t FilePublisher::record(std::uint64_t generation, db::Digest digest) {
  try {
    record_.write(generation, digest);
    return generation;
  } catch (const std::system_error& error) {
    // A single run keeps the file's generation, which the usual publisher may have to go on from.
    if (!std::exchange(has_failed_to_record_, true)) {
      log(LogLevel::warning,
          fmt::format("cannot record the generation{}; set XDG_STATE_HOME: {}",
                      command_->follows ? ", so the time takes its place" : "", error.what()));
    }
    return command_->follows ? std::max(generation, generation_by_the_clock()) : generation;
  }
}

void FilePublisher::take_up(const Snapshot& file) {
  const std::string name = printable(command_->file.string());
  const Marker own = file.marker.value_or(Marker{});
  // No one has looked at this file, so --force does not excuse that.
  if (own.digest && !file.complete)
    throw std::invalid_argument{name + " is damaged or edited: " + file.reason};
  if (file.marker && command_->marker.database.empty() && own.database != first_marker_.database) {
    throw std::invalid_argument{fmt::format("the file is of the database '{}', and not of '{}'",
                                            printable(own.database), printable(first_marker_.database))};
  }
  const PublisherStatus now = core_.status();
  // Reading it has compared any digest of its own with its items.
  const db::Digest digest = own.digest ? *own.digest : digest_of(file);
  if (digest == now.digest && own.generation <= now.generation) return;
  const std::uint64_t next = record(std::max(own.generation.value_or(0), now.generation.value() + 1), digest);
  core_.replace(file.graph, next).check();
  log(LogLevel::info, fmt::format("{} has changed, and is generation {}", name, next));
}

std::optional<Exit> FilePublisher::outcome() {
  const std::vector<Server> all = servers();
  const auto is_done_with = [&](const Server& server) {
    const bool is_hopeless = server.state == Step::connecting && server.failures >= most_failures;
    return server.state == Step::current || is_hopeless || !refusal_of(server).empty();
  };
  if (!std::ranges::all_of(all, is_done_with)) return std::nullopt;
  core_.stop();

  Exit worst = Exit::done;
  const auto complain = [&](Exit exit, const Server& server, const std::string& message) {
    log(LogLevel::error, server.server + ": " + message);
    worst = std::max(worst, exit);
  };
  for (const Server& server : all) {
    if (const std::string refusal = refusal_of(server); !refusal.empty()) {
      complain(Exit::bad_input, server, "not published: " + refusal);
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

}  // namespace ifmap_v1::cli
