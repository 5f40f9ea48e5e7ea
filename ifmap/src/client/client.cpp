#include "ifmap/client.hpp"

#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>

#include "ifmap/src/client/driver.hpp"

namespace ifmap {

/// Runs a Driver on a thread of its own, and keeps a copy of its status for the other threads.
class Client::Impl {
 public:
  explicit Impl(const ClientOptions& options)
      : graph_{[on_log = options.on_log](std::string_view what) {
          if (on_log) on_log(LogLevel::error, "a callback threw: " + std::string{what});
        }},
        driver_{std::make_unique<client::Driver>(loop_, graph_, options, [this] { copy_status(); })} {}

  void start() {
    const std::lock_guard lock{lifecycle_};
    if (!driver_ || thread_.joinable()) return;
    update([](Shared& shared) {
      shared.status = {.state = State::connecting, .reason = "starting", .since = Clock::now()};
    });
    loop_.post([this] { driver_->start(); });
    thread_ = std::thread{[this] { loop_.run(); }};
  }

  void stop() {
    const std::lock_guard lock{lifecycle_};
    if (!driver_) return;
    if (thread_.joinable()) {
      loop_.post([this] { driver_->stop(); });
      thread_.join();
    }
    driver_.reset();
    update([](Shared& shared) {
      shared.status = {
          .since = Clock::now(), .marker = shared.status.marker, .counters = shared.status.counters};
      shared.has_stopped = true;
    });
  }

  Result<> release(const std::string& server, std::size_t deletes) {
    const std::lock_guard lock{lifecycle_};
    if (!thread_.joinable()) return Error{Cause::refused, "the client is not running"};
    const auto outcome = std::make_shared<std::promise<Result<>>>();
    std::future<Result<>> answer = outcome->get_future();
    loop_.post([&, outcome] {
      Result<> result = driver_->synchronizer().release(server, deletes);
      driver_->step();
      outcome->set_value(std::move(result));
    });
    return answer.get();
  }

  [[nodiscard]] const db::Graph& graph() const { return graph_; }

  Status status() const {
    const std::lock_guard lock{mutex_};
    return shared_.status;
  }

  bool wait_until_synced(std::chrono::milliseconds timeout) const {
    std::unique_lock lock{mutex_};
    // milliseconds::max() is a natural way to say "for ever", and would overflow the clock.
    changed_.wait_for(lock, std::min<std::chrono::milliseconds>(timeout, std::chrono::years{100}),
                      [this] { return shared_.status.counters.commits > 0 || shared_.has_stopped; });
    return shared_.status.counters.commits > 0;
  }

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

  void copy_status() {
    update([this](Shared& shared) { shared.status = driver_->synchronizer().status(); });
  }

  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  Shared shared_;

  std::mutex lifecycle_;  ///< Guards `thread_`, and `driver_` against the other application threads.
  std::thread thread_;
  http::Loop loop_;
  db::Graph graph_;
  std::unique_ptr<client::Driver> driver_;
};

Client::Client(const ClientOptions& options) : impl_{std::make_unique<Impl>(options)} {}

Client::~Client() {
  stop();
  // The last callbacks may still call us, so they must finish before any member goes.
  graph().wait_for_callbacks();
}

void Client::start() { impl_->start(); }
void Client::stop() { impl_->stop(); }
const db::Graph& Client::graph() const { return impl_->graph(); }
Status Client::status() const { return impl_->status(); }
bool Client::ever_synced() const { return impl_->wait_until_synced({}); }
bool Client::wait_until_synced(std::chrono::milliseconds timeout) const {
  return impl_->wait_until_synced(timeout);
}
Result<> Client::release(const std::string& server, std::size_t deletes) {
  return impl_->release(server, deletes);
}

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

}  // namespace ifmap
