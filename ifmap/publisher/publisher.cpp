#include "ifmap/publisher.hpp"

#include <algorithm>
#include <condition_variable>
#include <list>
#include <set>

#include <fmt/format.h>

#include "base/escape.hpp"
#include "ifmap/protocol/xml.hpp"
#include "ifmap/publisher/courier.hpp"
#include "ifmap/publisher/desired_graph.hpp"

namespace ifmap_v1 {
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

class Publisher::Impl {
 public:
  explicit Impl(const PublisherOptions& options)
      : desired_{options.root, options.limits}, reporter_{log_thread_, {.on_log = options.on_log}} {
    for (const std::string& server : options.servers) status_.servers.push_back({server});
    published_.resize(options.servers.size());
    for (std::size_t index = 0; index < options.servers.size(); ++index) {
      couriers_.emplace_back(options, options.servers[index], reporter_,
                             [this, index](const publisher::Feeder& feeder) { copy_status(index, feeder); });
    }
  }

  void stop() {
    std::unique_lock lock{editing_};
    for (publisher::Courier& courier : couriers_) courier.stop();
    couriers_.clear();
    lock.unlock();
    log_thread_.wait_for_callbacks();
  }

  Result<> edit(const std::function<Result<>(publisher::DesiredGraph&)>& change) {
    const std::lock_guard lock{editing_};
    if (Result<> changed = change(desired_); !changed) return changed;
    const publisher::Goal& goal = desired_.goal().value();
    warn_of_unreachable_items();
    note_goal(goal);
    for (publisher::Courier& courier : couriers_) courier.set_goal(goal);
    return {};
  }

  PublisherStatus status() const {
    const std::lock_guard lock{mutex_};
    PublisherStatus status = status_;
    // Its thread may not have heard of the latest generation yet.
    for (PublishedServer& server : status.servers) {
      if (server.state == PublishedServer::State::current && server.generation != status.generation)
        server.state = PublishedServer::State::publishing;
    }
    return status;
  }

  bool wait_until_published(std::chrono::milliseconds timeout) const {
    std::unique_lock lock{mutex_};
    const std::uint64_t wanted = status_.generation.value_or(0);
    const auto have_all = [&] {
      return std::ranges::all_of(published_, [&](std::optional<std::uint64_t> own) { return own >= wanted; });
    };
    return changed_.wait_for(lock, without_overflow(timeout), have_all);
  }

 private:
  void copy_status(std::size_t index, const publisher::Feeder& feeder) {
    const std::lock_guard lock{mutex_};
    status_.servers[index] = feeder.status();
    published_[index] = feeder.published();
    changed_.notify_all();
  }

  void note_goal(const publisher::Goal& goal) {
    const std::lock_guard lock{mutex_};
    status_.generation = goal.generation;
    status_.digest = goal.digest;
    status_.items = goal.graph.items();
    status_.unreachable_items = desired_.unreachable_items();
  }

  /// Only of more than ever before: a caller may add each object in one batch, and link it in the next.
  void warn_of_unreachable_items() {
    if (desired_.unreachable_items() <= most_unreachable_) return;
    most_unreachable_ = desired_.unreachable_items();
    reporter_.log(
        LogLevel::warning,
        fmt::format("the root does not reach {} of the items, so they are not published; one is at {}",
                    most_unreachable_, printable(to_string(desired_.unreachable_node()))));
  }

  std::mutex editing_;  ///< Guards the next two, and `couriers_`.
  publisher::DesiredGraph desired_;
  std::size_t most_unreachable_ = 0;

  mutable std::mutex mutex_;  ///< Guards the next two.
  PublisherStatus status_;
  std::vector<std::optional<std::uint64_t>> published_;
  mutable std::condition_variable changed_;

  db::Graph log_thread_;  ///< Only its delivery thread is used.
  client::Reporter reporter_;
  std::list<publisher::Courier> couriers_;
};

Publisher::Publisher(const PublisherOptions& options)
    : impl_{std::make_unique<Impl>(checked_options(options))} {}

/// The last lines of the log may still call us, so they must be out before any member goes.
Publisher::~Publisher() { impl_->stop(); }

Result<> Publisher::replace(const db::Graph& graph, std::uint64_t generation) {
  return impl_->edit([&](publisher::DesiredGraph& desired) { return desired.replace(graph, generation); });
}

Result<> Publisher::apply(const Batch& batch, std::uint64_t generation) {
  return impl_->edit([&](publisher::DesiredGraph& desired) { return desired.apply(batch, generation); });
}

PublisherStatus Publisher::status() const { return impl_->status(); }

bool Publisher::wait_until_published(std::chrono::milliseconds timeout) const {
  return impl_->wait_until_published(timeout);
}

}  // namespace ifmap_v1
