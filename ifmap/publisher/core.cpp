#include "ifmap/publisher/core.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/escape.hpp"
#include "db/internal/access.hpp"
#include "ifmap/protocol/xml.hpp"

namespace ifmap_v1::publisher {
namespace {

PublisherOptions checked_options(PublisherOptions options) {
  if (options.servers.empty()) throw std::invalid_argument{"no server is given"};
  std::set<std::string> seen;
  for (std::string& server : options.servers) {
    server = http::parse_https_url(server).to_string();
    // The two sessions would end each other.
    if (!seen.insert(server).second) throw std::invalid_argument{server + " is given twice"};
  }
  options.root = parse_node(to_string(options.root));
  std::string marker;
  protocol::append_attribute(marker, "database", options.database);
  protocol::check_characters(marker);
  return options;
}

}  // namespace

Core::Core(const PublisherOptions& given, Caution caution)
    : options_{checked_options(given)},
      desired_{options_.root, options_.limits},
      reporter_{log_thread_, {.on_log = options_.on_log}} {
  // The log's thread starts here, where a failure can be thrown to the caller.
  db::Access::after_changes(log_thread_, [] {});
  for (const std::string& server : options_.servers) status_.servers.push_back({server});
  published_.resize(options_.servers.size());
  findings_.resize(options_.servers.size());
  for (std::size_t index = 0; index < options_.servers.size(); ++index) {
    couriers_.emplace_back(options_, options_.servers[index], caution, reporter_,
                           [this, index](const Feeder& feeder) { copy_status(index, feeder); });
  }
}

void Core::stop() {
  std::unique_lock lock{editing_};
  for (Courier& courier : couriers_) courier.stop();
  couriers_.clear();
  lock.unlock();
  log_thread_.wait_for_callbacks();
}

Result<> Core::replace(const db::Graph& graph, std::uint64_t generation) {
  return edit([&] { return desired_.replace(graph, generation); });
}

Result<> Core::apply(const Batch& batch, std::uint64_t generation) {
  return edit([&] { return desired_.apply(batch, generation); });
}

void Core::allow_writes() {
  const std::lock_guard lock{editing_};
  for (Courier& courier : couriers_) courier.allow_writes();
}

std::vector<std::optional<Findings>> Core::findings() const {
  const std::lock_guard lock{mutex_};
  return findings_;
}

Result<> Core::edit(const std::function<Result<>()>& change) {
  const std::lock_guard lock{editing_};
  if (Result<> changed = change(); !changed) return changed;
  const Goal& goal = desired_.goal().value();
  warn_of_unreachable_items();
  note_goal(goal);
  for (Courier& courier : couriers_) courier.set_goal(goal);
  return {};
}

PublisherStatus Core::status() const {
  const std::lock_guard lock{mutex_};
  PublisherStatus status = status_;
  // Its thread may not have heard of the latest generation yet.
  for (PublishedServer& server : status.servers) {
    if (server.state == PublishedServer::State::current && server.generation != status.generation)
      server.state = PublishedServer::State::publishing;
  }
  return status;
}

bool Core::wait_until_published(std::chrono::milliseconds timeout) const {
  std::unique_lock lock{mutex_};
  const std::uint64_t wanted = status_.generation.value_or(0);
  const auto have_all = [&] {
    return std::ranges::all_of(published_, [&](std::optional<std::uint64_t> own) { return own >= wanted; });
  };
  return changed_.wait_for(lock, without_overflow(timeout), have_all);
}

void Core::copy_status(std::size_t index, const Feeder& feeder) {
  const std::lock_guard lock{mutex_};
  status_.servers[index] = feeder.status();
  published_[index] = feeder.published();
  findings_[index] = feeder.findings();
  changed_.notify_all();
}

void Core::note_goal(const Goal& goal) {
  const std::lock_guard lock{mutex_};
  status_.generation = goal.generation;
  status_.digest = goal.digest;
  status_.items = goal.graph.items();
  status_.unreachable_items = desired_.unreachable_items();
}

/// Only of more than ever before: a caller may add each object in one batch, and link it in the next.
void Core::warn_of_unreachable_items() {
  if (desired_.unreachable_items() <= most_unreachable_) return;
  most_unreachable_ = desired_.unreachable_items();
  reporter_.log(
      LogLevel::warning,
      fmt::format("the root does not reach {} of the items, so they are not published; one is at {}",
                  most_unreachable_, printable(to_string(desired_.unreachable_node()))));
}

}  // namespace ifmap_v1::publisher
