#include "ifmap/client.hpp"

#include <condition_variable>
#include <future>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "db/internal/access.hpp"
#include "ifmap/client/cache_file.hpp"
#include "ifmap/client/client_access.hpp"
#include "ifmap/client/client_tap.hpp"
#include "ifmap/client/driver.hpp"
#include "ifmap/client/paced_task.hpp"
#include "ifmap/formats/xml_file.hpp"

namespace ifmap_v1 {

/// Runs a Driver on a thread of its own, and keeps a copy of its status for the other threads.
class Client::Impl {
 public:
  explicit Impl(const ClientOptions& options)
      : graph_{[on_log = options.on_log](std::string_view what) {
          if (on_log) on_log(LogLevel::error, "a callback threw: " + std::string{what});
        }},
        driver_{std::make_unique<client::Driver>(loop_, graph_, history_keeper_, commit_listeners_, options,
                                                 sync::Policy{options}, [this] { after_step(); })},
        access_{driver_->access()},
        user_agent_{access_.user_agent} {
    if (!options.cache.empty()) open_cache(options);
  }

  void start() {
    const std::lock_guard lock{lifecycle_};
    if (!driver_ || thread_.joinable()) return;
    // Both threads start here, where a failure can be thrown to the caller.
    graph_.after_changes([] {});
    thread_ = std::thread{[this] { driver_->run(); }};
    update([](Shared& shared) {
      shared.status.state = State::connecting;
      shared.status.reason = "starting";
      shared.status.since = Clock::now();
    });
    loop_.post([this] { driver_->start(); });
  }

  void stop() {
    const std::lock_guard lock{lifecycle_};
    if (!driver_) return;
    if (thread_.joinable()) {
      loop_.post([this] { driver_->stop(); });
      thread_.join();
    }
    saver_.reset();
    driver_.reset();
    update([this](Shared& shared) {
      shared.status = {
          .since = Clock::now(),
          .cached = shared.status.cached,
          .stale_since = shared.status.state == State::synced ? Clock::now() : shared.status.stale_since,
          .marker = shared.status.marker,
          .counters = shared.status.counters,
          .cache_problem = std::move(cache_problem_)};
      shared.has_stopped = true;
    });
    if (!wait_until_synced({})) db::Access::end_waits(graph_);
  }

  void set_credentials(http::Credentials login, const std::optional<Tls>& tls) {
    const std::lock_guard lock{lifecycle_};
    session::Access next = access_.with(std::move(login), tls);
    if (driver_) loop_.post([this, next] { driver_->set_access(next); });
    access_ = std::move(next);
  }

  /// Runs `question` on the client's own thread, and waits for its answer.
  template <class Answer>
  Result<Answer> ask(const std::function<Result<Answer>(client::Driver&)>& question) {
    const std::lock_guard lock{lifecycle_};
    if (!thread_.joinable()) return Error{Cause::refused, "the client is not running"};
    const auto promise = std::make_shared<std::promise<Result<Answer>>>();
    std::future<Result<Answer>> answer = promise->get_future();
    loop_.post([this, promise, &question] {
      try {
        promise->set_value(question(*driver_));
      } catch (...) {
        promise->set_exception(std::current_exception());
        throw;  // The driver may have been cut short in a step, and must start afresh.
      }
    });
    return answer.get();
  }

  /// The same for a question about what the session with `server` would commit.
  template <class Answer>
  Result<Answer> ask_stage(const std::string& server,
                           const std::function<Answer(const db::Stage&)>& question) {
    return ask<Answer>([&](client::Driver& driver) -> Result<Answer> {
      const Result<const db::Stage*> stage = driver.synchronizer().pending_stage(server);
      if (!stage) return stage.error();
      return question(*stage.value());
    });
  }

  [[nodiscard]] History history() const { return history_keeper_.history(); }
  [[nodiscard]] db::Graph& graph() { return graph_; }
  [[nodiscard]] client::CommitListeners& commit_listeners() { return commit_listeners_; }

  Status status() const {
    const std::lock_guard lock{mutex_};
    return shared_.status;
  }

  bool wait_until_synced(std::chrono::milliseconds timeout) const {
    std::unique_lock lock{mutex_};
    changed_.wait_for(lock, without_overflow(timeout),
                      [this] { return shared_.status.counters.commits > 0 || shared_.has_stopped; });
    return shared_.status.counters.commits > 0;
  }

  using OnEdition = std::function<void(const Edition&)>;

  void add_tap(const OnEdition& tap) {
    const std::lock_guard lock{taps_mutex_};
    loop_.post([this] { tell_taps(); });
    taps_.emplace(&tap, std::nullopt);
  }

  void remove_tap(const OnEdition& tap) {
    const std::lock_guard lock{taps_mutex_};
    taps_.erase(&tap);
  }

  [[nodiscard]] const std::string& user_agent() const { return user_agent_; }

 private:
  struct Shared {
    Status status;
    bool has_stopped = false;
  };

  template <class Change>
  void update(Change change) {
    const std::lock_guard lock{mutex_};
    change(shared_);
    changed_.notify_all();
  }

  void after_step() {
    tell_taps();
    copy_status();
  }

  void tell_taps() {
    const Status& status = driver_->synchronizer().status();
    if (status.counters.commits == 0 && !status.cached) return;
    const std::lock_guard lock{taps_mutex_};
    for (auto& [tap, commits_told] : taps_) {
      if (commits_told == status.counters.commits) continue;
      const auto [added, changed, deleted] = status.counters.committed;
      const bool may_be_cut_off = status.marker && driver_->has_recent_doubt_about_depth();
      (*tap)({db::Pinned{graph_}, driver_->root(), may_be_cut_off ? std::nullopt : status.marker,
              status.cached, added + changed + deleted});
      commits_told = status.counters.commits;
    }
  }

  void copy_status() {
    update([this](Shared& shared) {
      const Status& now = driver_->synchronizer().status();
      const bool has_news =
          now.counters.committed != shared.status.counters.committed || now.marker != shared.status.marker;
      if (saver_ && now.counters.commits > 0 && (std::exchange(needs_saving_, false) || has_news))
        saver_->ask();
      shared.status = now;
    });
  }

  void open_cache(const ClientOptions& options) {
    const db::NodeId root = driver_->root();
    client::CacheFile file{options.cache, root};
    const auto warn = [this](const std::string& message) { driver_->log(LogLevel::warning, message); };
    const auto loaded = file.load(graph_, warn);
    if (loaded)
      driver_->synchronizer().resume(loaded->provenance, loaded->is_bare_root, Clock::now() - loaded->age);
    needs_saving_ = !loaded || loaded->is_previous_copy;
    if (file.is_another_file())
      cache_problem_ = options.cache.string() + " is not a cache, so nothing is saved";
    driver_->synchronizer().on_cache_problem(cache_problem_);
    copy_status();
    if (file.is_another_file()) return;

    saver_ = std::make_unique<client::PacedTask>(options.cache_interval, [this, file, root, warn] {
      const Result<> saved = file.save([&](std::ostream& out) {
        std::optional<sync::Position> position;
        driver_->read_with_provenance([&](const db::View& view, const sync::Provenance& provenance) {
          formats::write_xml(out, view, root, provenance.marker);
          position = provenance.position;
        });
        return position;
      });
      if (saved) {
        driver_->log(LogLevel::debug, "saved the cache");
      } else {
        warn(saved.error().message);
      }
      cache_problem_ = saved ? "" : saved.error().message;
      loop_.post([this, problem = cache_problem_] {
        driver_->synchronizer().on_cache_problem(problem);
        copy_status();
      });
      return static_cast<bool>(saved);
    });
  }

  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  Shared shared_;

  std::mutex taps_mutex_;
  /// With the number of commits that each has heard of.
  std::map<const OnEdition*, std::optional<std::uint64_t>> taps_;

  /// Guards `thread_`, `access_`, and `driver_` against the other application threads.
  std::mutex lifecycle_;
  std::thread thread_;
  http::Loop loop_;
  db::Graph graph_;
  client::HistoryKeeper history_keeper_;
  client::CommitListeners commit_listeners_;
  std::unique_ptr<client::Driver> driver_;
  session::Access access_;  ///< The newest that the driver has been sent.
  std::string user_agent_;
  bool needs_saving_ = false;  ///< Even if the first sync changes nothing.
  std::string cache_problem_;  ///< The saver's own, until stop() has ended it.
  std::unique_ptr<client::PacedTask> saver_;
};

Client::Client(const ClientOptions& options) : impl_{std::make_unique<Impl>(options)} {}

Client::~Client() {
  stop();
  // The last callbacks may still call us, so they must finish before any member goes.
  db::Access::wind_down(graph());
}

void Client::start() { impl_->start(); }
void Client::stop() { impl_->stop(); }
const db::Graph& Client::graph() const { return impl_->graph(); }
db::Local Client::local() { return db::Local{impl_->graph()}; }
Status Client::status() const { return impl_->status(); }
History Client::history() const { return impl_->history(); }
bool Client::ever_synced() const { return impl_->wait_until_synced({}); }
bool Client::wait_until_synced(std::chrono::milliseconds timeout) const {
  return impl_->wait_until_synced(timeout);
}
Result<> Client::release(const std::string& server, std::size_t deletes, const std::string& hold) {
  return impl_->ask<std::monostate>([&](client::Driver& driver) {
    Result<> result = driver.synchronizer().release(server, deletes, hold);
    driver.step();
    return result;
  });
}

void Client::set_credentials(std::string user, std::string password, const std::optional<Tls>& tls) {
  impl_->set_credentials({std::move(user), std::move(password)}, tls);
}

Result<std::vector<db::Item>> Client::pending_deletes(const std::string& server,
                                                      const db::DeletesPage& page) const {
  return impl_->ask_stage<std::vector<db::Item>>(
      server, [&](const db::Stage& stage) { return stage.missing_items(page); });
}

client::CommitListeners& ClientAccess::commit_listeners(Client& client) {
  return client.impl_->commit_listeners();
}

Result<db::Losses> ClientAccess::pending_losses(const Client& client, const std::string& server) {
  return client.impl_->ask_stage<db::Losses>(server, db::Access::losses);
}

void ClientAccess::wait_for_its_thread(const Client& client) {
  std::ignore = client.impl_->ask<std::monostate>([](client::Driver& /*driver*/) { return Result<>{}; });
}

ClientTap::ClientTap(Client& client, std::function<void(const Edition&)> on_edition)
    : client_{&client}, on_edition_{std::move(on_edition)} {
  client_->impl_->add_tap(on_edition_);
}

ClientTap::~ClientTap() { client_->impl_->remove_tap(on_edition_); }

const std::string& ClientTap::user_agent() const { return client_->impl_->user_agent(); }

std::string_view to_string(State state) {
  switch (state) {
    case State::connecting: return "connecting";
    case State::loading: return "loading";
    case State::waiting: return "waiting";
    case State::held: return "held";
    case State::synced: return "synced";
    case State::stopped: break;
  }
  return "stopped";
}

}  // namespace ifmap_v1
