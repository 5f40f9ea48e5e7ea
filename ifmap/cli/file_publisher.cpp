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

FilePublisher::FilePublisher(const Publish& command, const Snapshot& file)
    : command_{&command},
      first_marker_{overridden(file.marker, command.marker)},
      is_generation_exact_{command.marker.generation && !command.follows},
      options_{publisher_options(command.connection, first_marker_.database)},
      record_{options_, command.follows ? command.file : ""},
      earlier_run_{record_.last()},
      contents_{file, command.file},
      core_{options_, {.waits_to_write = true, .heeds_objections = !command.force}} {
  core_.replace(file.graph, first_generation().value_or(1)).check();
}

/// Before any server has been heard. Nothing if neither the user, the file nor the record has one.
std::optional<std::uint64_t> FilePublisher::first_generation() const {
  if (!earlier_run_ || is_generation_exact_) return first_marker_.generation;
  return std::max(first_marker_.generation.value_or(0),
                  earlier_run_->lowest_generation_for(contents_.digest));
}

std::vector<FilePublisher::Server> FilePublisher::servers() const {
  const std::vector<std::optional<publisher::Findings>> findings = core_.findings();
  const PublisherStatus now = core_.status();
  std::vector<Server> servers;
  for (const PublishedServer& each : now.servers) {
    const bool is_ahead = each.state == Step::ahead && each.generation >= now.generation;
    servers.push_back({each, findings[servers.size()], is_ahead});
  }
  return servers;
}

std::string FilePublisher::refusal_of(const Server& server) const {
  if (server.findings && !server.findings->objection.empty()) return server.findings->objection + needs_force;
  const bool can_be_passed =
      !is_generation_exact_ && server.generation != UINT64_MAX && !settled_.contains(server.server);
  if (!server.is_ahead || can_be_passed) return {};
  return fmt::format("it has shown generation {}; give a --generation above that",
                     server.generation.value_or(0));
}

std::string FilePublisher::refusal_without_markers(bool has_unmarked_items) const {
  if (command_->force) return {};
  if (!earlier_run_) {
    const bool may_go_back =
        has_unmarked_items && first_marker_.generation && !command_->follows && !is_generation_exact_;
    return may_go_back
               ? "a server has our items and no marker, so give a --generation above that of its clients"
               : "";
  }
  if (first_generation() < earlier_run_->lowest_generation_for(contents_.digest))
    return fmt::format("an earlier run has published generation {}; give a --generation above that",
                       earlier_run_->generation);
  const std::string objection = contents_.objection_after(earlier_run_->items);
  return objection.empty() ? "" : "after an earlier run, " + objection + needs_force;
}

FilePublisher::Phase FilePublisher::look_at_servers() {
  if (phase_ == Phase::reading) {
    phase_ = decide_whether_to_write();
  } else {
    pass_a_server(servers());
  }
  return phase_;
}

std::vector<std::string> FilePublisher::refusals(const std::vector<Server>& servers) const {
  std::vector<std::string> all{command_->force ? "" : contents_.doubt};
  for (const Server& server : servers) {
    if (const std::string refusal = refusal_of(server); !refusal.empty())
      all.push_back(server.server + ": " + refusal);
  }
  if (std::ranges::none_of(servers, &Server::has_a_generation))
    all.push_back(refusal_without_markers(std::ranges::any_of(servers, &Server::has_unmarked_items)));
  std::erase(all, "");
  return all;
}

FilePublisher::Phase FilePublisher::decide_whether_to_write() {
  const std::vector<Server> all = servers();
  if (std::ranges::any_of(all, [](const Server& each) { return !each.findings && each.failures == 0; }))
    return Phase::reading;
  if (const std::vector<std::string> reasons = refusals(all); !reasons.empty()) {
    core_.stop();
    for (const std::string& reason : reasons) log(LogLevel::error, reason);
    log(LogLevel::info, "nothing was published");
    return Phase::refused;
  }
  if (pass_a_server(all)) return Phase::reading;

  std::uint64_t generation = core_.status().generation.value();
  // To a follower, a first start looks just like one after it has lost its record.
  const bool has_lost_track = command_->follows && !earlier_run_;
  if ((!first_generation() || has_lost_track) && std::ranges::none_of(all, &Server::has_a_generation) &&
      generation < generation_by_the_clock()) {
    generation = generation_by_the_clock();
    core_.apply({}, generation).check();
  }
  record(generation, contents_);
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
  const std::uint64_t next = furthest->generation.value() + 1;
  if (phase_ == Phase::writing) record(next, contents_);
  core_.apply({}, next).check();
  settled_.insert(furthest->server);
  log(LogLevel::info, fmt::format("{} has shown generation {}; going on with generation {}", furthest->server,
                                  furthest->generation.value(), next));
  return true;
}

/// A restore must not fail for a full disk. But a follower that went on unrecorded could later go back.
void FilePublisher::record(std::uint64_t generation, const FileContents& contents) {
  try {
    record_.write({generation, contents.digest, contents.items});
  } catch (const std::runtime_error& error) {
    if (command_->follows) throw;
    log(LogLevel::warning, error.what());
  }
}

std::size_t FilePublisher::recent_peak() {
  while (!replaced_.empty() && replaced_.front().first + std::chrono::minutes{10} < Clock::now())
    replaced_.pop_front();
  std::size_t peak = contents_.items;
  for (const auto& [when, items] : replaced_) peak = std::max(peak, items);
  return peak;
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
  const FileContents contents{file, command_->file};
  if (!contents.doubt.empty() && !command_->force) throw std::invalid_argument{contents.doubt};
  const std::uint64_t last = core_.status().generation.value();
  if (contents.digest == contents_.digest && own.generation <= last) return;
  if (const std::string objection = contents.objection_after(recent_peak());
      !objection.empty() && !command_->force)
    throw std::invalid_argument{objection + needs_force};

  const std::uint64_t next = std::max(own.generation.value_or(0), last + 1);
  record(next, contents);
  core_.replace(file.graph, next).check();
  replaced_.emplace_back(Clock::now(), std::exchange(contents_, contents).items);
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
