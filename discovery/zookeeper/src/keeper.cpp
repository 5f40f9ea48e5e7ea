#include "discovery/zookeeper/src/keeper.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "base/secret.hpp"
#include "base/time.hpp"

namespace ifmap_v1::zookeeper {
namespace {

using namespace std::chrono_literals;

constexpr Duration retry_delay = 1s;
/// A move to another member of the ensemble is over sooner, and is not worth a report.
constexpr Duration outage_to_report = 3s;
constexpr Duration time_to_close = 500ms;

std::string checked_digest(const std::string& digest) {
  if (!digest.empty() && digest.find(':') == std::string::npos)
    throw std::invalid_argument{"a ZooKeeper digest is USER:PASSWORD"};
  return digest;
}

}  // namespace

void require(int code, const std::string& path) {
  if (code != ZOK) throw Trouble{path + ": " + zerror(code)};
}

class Keeper::State {
 public:
  State(const Options& options, Work work)
      : options_{options},
        address_{options.address},
        digest_{rotating_secret(options.digest, options.digest_file, checked_digest)},
        work_{std::move(work)} {
    if (options.session_timeout < 1ms || options.session_timeout > 24h) {
      throw std::invalid_argument{"the ZooKeeper session timeout must be above zero, and at most a day"};
    }
  }

  void run() {
    while (!read(is_stopping_)) run_session();
    raise(has_ended_);
  }

  void wake() { raise(is_woken_); }
  void stop() { raise(is_stopping_); }

  bool wait_for_end() {
    std::unique_lock lock{mutex_};
    return changed_.wait_for(lock, time_to_close, [this] { return has_ended_; });
  }

 private:
  /// On the C client's thread, possibly before zookeeper_init2 has returned.
  static void on_event(zhandle_t* /*handle*/, int type, int session_state, const char* /*path*/,
                       void* context) {
    State& state = *static_cast<State*>(context);
    if (type == ZOO_SESSION_EVENT && session_state != ZOO_CONNECTED_STATE) state.work_.on_disconnect();
    const std::lock_guard lock{state.mutex_};
    if (type == ZOO_SESSION_EVENT) state.session_state_ = session_state;
    state.is_woken_ = true;
    state.changed_.notify_all();
  }

  void run_session() {
    session_state_ = ZOO_CONNECTING_STATE;  // No handle is open, so no other thread touches it.
    const std::string members = address_.look_up();
    if (members.empty()) return pause_after("cannot resolve it");
    const auto silent = [](const char*) {};
    const std::unique_ptr<zhandle_t, decltype(&zookeeper_close)> handle{
        zookeeper_init2(members.c_str(), on_event, static_cast<int>(options_.session_timeout.count()),
                        nullptr, this, 0, silent),
        zookeeper_close};
    if (!handle) return pause_after("cannot open a session");
    needs_digest_ = has_digest(options_);

    TimePoint away_since = TimePoint::max();
    for (Deadline due = Clock::now(); wait(due);) {
      const int state = read(session_state_);
      if (state == ZOO_EXPIRED_SESSION_STATE) return;
      if (state == ZOO_AUTH_FAILED_STATE) return pause_after("authentication failed");
      if (state == ZOO_CONNECTED_STATE) {
        away_since = TimePoint::max();
        due = run_pass(handle.get());
        continue;
      }
      away_since = std::min(away_since, Clock::now());
      const Duration away = Clock::now() - away_since;
      if (away >= outage_to_report) report("cannot reach it");
      // By now the session has expired. An ensemble that has lost its data would refuse it for ever, and not
      // say so.
      if (away > std::max<Duration>(options_.session_timeout, outage_to_report)) return;
      // The ensemble has moved. That takes a new handle: zoo_set_servers() races with the C client's log.
      if (away >= retry_delay && address_.look_up() != members) return;
      due = Clock::now() + retry_delay;
    }
  }

  /// Returns when to try again, if it failed.
  Deadline run_pass(zhandle_t* handle) {
    try {
      // A handle that has not connected yet may refuse it. Once given, the client repeats it at each
      // reconnect.
      if (needs_digest_) {
        const std::string digest = digest_.current();
        require(
            zoo_add_auth(handle, "digest", digest.data(), static_cast<int>(digest.size()), nullptr, nullptr),
            "digest");
        needs_digest_ = false;
      }
      work_.pass(handle);
      return std::nullopt;
    } catch (const Trouble& trouble) {
      report(trouble.what());
      return Clock::now() + retry_delay;
    }
  }

  void report(const std::string& problem) const {
    work_.on_problem("ZooKeeper at " + address_.hosts() + ": " + problem);
  }

  void pause_after(const std::string& problem) {
    report(problem);
    std::unique_lock lock{mutex_};
    changed_.wait_for(lock, retry_delay, [this] { return is_stopping_; });
  }

  /// Until woken or `due`. Returns false once it is to stop.
  bool wait(Deadline due) {
    std::unique_lock lock{mutex_};
    changed_.wait_until(lock, due.value_or(Clock::now() + 1h), [this] { return is_woken_ || is_stopping_; });
    is_woken_ = false;
    return !is_stopping_;
  }

  template <class Value>
  Value read(const Value& guarded) {
    const std::lock_guard lock{mutex_};
    return guarded;
  }

  void raise(bool& flag) {
    const std::lock_guard lock{mutex_};
    flag = true;
    changed_.notify_all();
  }

  Options options_;
  Address address_;
  Rotating<std::string> digest_;
  Work work_;
  bool needs_digest_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  int session_state_ = 0;
  bool is_woken_ = false;
  bool is_stopping_ = false;
  bool has_ended_ = false;
};

Keeper::Keeper(const Options& options, Work work)
    : state_{std::make_shared<State>(options, std::move(work))},
      thread_{[state = state_] { state->run(); }} {}

Keeper::~Keeper() {
  state_->stop();
  if (state_->wait_for_end()) {
    thread_.join();
  } else {
    thread_.detach();
  }
}

void Keeper::wake() { state_->wake(); }

}  // namespace ifmap_v1::zookeeper
