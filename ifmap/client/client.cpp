#include "ifmap/client.hpp"

#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>
#include <utility>

#include "db/internal/access.hpp"
#include "ifmap/client/cache_keeper.hpp"
#include "ifmap/client/client_access.hpp"
#include "ifmap/client/driver.hpp"

namespace ifmap_v1 {

/// Runs a Driver on a thread of its own, and keeps a copy of its status for the other threads.
class Client::Impl {
 public:
  explicit Impl(const ClientOptions& options)
      : graph_{[on_log = options.on_log](std::string_view what) {
          if (on_log) on_log(LogLevel::error, "a callback threw: " + std::string{what});
        }},
        driver_{std::make_unique<client::Driver>(loop_, graph_, history_keeper_, commit_listeners_, options,
                                                 sync::Policy{options}, [this] { copy_status(); })},
        user_agent_{driver_->user_agent()} {
    if (options.cache.empty()) return;
    cache_.emplace(options, graph_, *driver_, commit_listeners_, listeners_after_the_cache_,
                   [this](const std::string& problem) {
                     loop_.post([this, problem] {
                       driver_->synchronizer().on_cache_problem(problem);
                       copy_status();
                     });
                   });
    copy_status();
  }

  void start() {
    const std::lock_guard lock{lifecycle_};
    if (!driver_ || thread_.joinable()) return;
    // Both threads start here, where a failure can be thrown to the caller.
    db::Access::after_changes(graph_, [] {});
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
    std::string cache_problem = cache_ ? cache_->close() : "";
    driver_.reset();
    update([&](Shared& shared) {
      shared.status = {
          .since = Clock::now(),
          .cached = shared.status.cached,
          .stale_since = shared.status.state == State::synced ? Clock::now() : shared.status.stale_since,
          .marker = shared.status.marker,
          .counters = shared.status.counters,
          .cache_problem = std::move(cache_problem),
          .ever_synced = shared.status.ever_synced};
      shared.has_stopped = true;
    });
    if (!wait_until_synced({})) db::Access::end_waits(graph_);
  }

  void replace_login(const session::Access::NewLogin& login) {
    const std::lock_guard lock{lifecycle_};
    if (driver_) loop_.post([this, login] { driver_->replace_login(login); });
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
                           const std::function<Answer(const db::SyncStage&)>& question) {
    return ask<Answer>([&](client::Driver& driver) -> Result<Answer> {
      const Result<const db::SyncStage*> stage = driver.synchronizer().pending_stage(server);
      if (!stage) return stage.error();
      return question(*stage.value());
    });
  }

  [[nodiscard]] History history() const { return history_keeper_.history(); }
  [[nodiscard]] db::Graph& graph() { return graph_; }
  [[nodiscard]] client::CommitListeners& commit_listeners() { return commit_listeners_; }

  [[nodiscard]] client::CommitListeners& listeners_after_the_cache() {
    return cache_ ? listeners_after_the_cache_ : commit_listeners_;
  }

  Status status() const {
    std::unique_lock lock{mutex_};
    Status status = shared_.status;
    lock.unlock();
    // The client's own thread may be the one that is stuck.
    if (cache_stuck_since()) status.cache_problem = "a write to the cache has not ended for seconds";
    return status;
  }

  [[nodiscard]] Deadline cache_stuck_since() const { return cache_ ? cache_->stuck_since() : std::nullopt; }
  void claim_the_cache() {
    if (cache_) cache_->claim();
  }

  bool wait_until_synced(std::chrono::milliseconds timeout) const {
    std::unique_lock lock{mutex_};
    changed_.wait_for(lock, without_overflow(timeout),
                      [this] { return shared_.status.ever_synced || shared_.has_stopped; });
    return shared_.status.ever_synced;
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

  void tell_the_present_state() {
    loop_.post([this] { driver_->tell_the_present_state(); });
  }

  void copy_status() {
    update([this](Shared& shared) { shared.status = driver_->synchronizer().status(); });
  }

  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  Shared shared_;

  /// Guards `thread_`, `cache_` and `driver_` against the other application threads.
  std::mutex lifecycle_;
  std::thread thread_;
  http::Loop loop_;
  db::Graph graph_;
  client::HistoryKeeper history_keeper_;
  client::CommitListeners commit_listeners_{[this] { tell_the_present_state(); }};
  client::CommitListeners listeners_after_the_cache_{[this] { tell_the_present_state(); }};
  std::unique_ptr<client::Driver> driver_;
  std::string user_agent_;  ///< It outlasts the driver.
  std::optional<client::CacheKeeper> cache_;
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

Result<> Client::move_to(const std::string& server) {
  return impl_->ask<std::monostate>([&](client::Driver& driver) {
    Result<> result = driver.synchronizer().move_to(server, Clock::now());
    driver.step();
    return result;
  });
}

void Client::set_credentials(std::string user, std::string password, const std::optional<Tls>& tls) {
  impl_->replace_login({{std::move(user), std::move(password)}, tls});
}

Result<std::vector<db::Item>> Client::pending_deletes(const std::string& server,
                                                      const db::DeletesPage& page) const {
  return impl_->ask_stage<std::vector<db::Item>>(
      server, [&](const db::SyncStage& stage) { return stage.missing_items(page); });
}

client::CommitListeners& ClientAccess::commit_listeners(Client& client) {
  return client.impl_->commit_listeners();
}

client::CommitListeners& ClientAccess::listeners_after_the_cache(Client& client) {
  return client.impl_->listeners_after_the_cache();
}

void ClientAccess::claim_the_cache(Client& client) { client.impl_->claim_the_cache(); }

Deadline ClientAccess::cache_stuck_since(const Client& client) { return client.impl_->cache_stuck_since(); }

Result<db::Losses> ClientAccess::pending_losses(const Client& client, const std::string& server) {
  return client.impl_->ask_stage<db::Losses>(server, db::Access::losses);
}

void ClientAccess::wait_for_its_thread(const Client& client) {
  std::ignore = client.impl_->ask<std::monostate>([](client::Driver& /*driver*/) { return Result<>{}; });
}

History ClientAccess::history(const Client& client) { return client.impl_->history(); }

const std::string& ClientAccess::user_agent(const Client& client) { return client.impl_->user_agent(); }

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
