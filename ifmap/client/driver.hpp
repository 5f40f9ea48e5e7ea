#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "ifmap/client/commit_listeners.hpp"
#include "ifmap/client/history_keeper.hpp"
#include "ifmap/client/reporter.hpp"
#include "ifmap/client/server_warnings.hpp"
#include "ifmap/client/subscription.hpp"
#include "ifmap/client/truth_threads.hpp"
#include "ifmap/session/login_check.hpp"
#include "ifmap/sync/synchronizer.hpp"

namespace ifmap_v1::client {

/// The shell around a Synchronizer: it carries out the actions with real sockets and the real clock, and
/// reports back. It decides nothing. After construction it is used only on the loop's thread.
class Driver {
 public:
  /// Throws std::invalid_argument for bad options. `after_step` runs whenever the status may have changed.
  Driver(http::Loop& loop, db::Graph& graph, HistoryKeeper& history_keeper,
         const CommitListeners& commit_listeners, const ClientOptions& options, sync::Policy policy,
         std::function<void()> after_step);
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver();

  void start();
  /// Ends every session, giving the servers a moment to hear of it, and then quits the loop.
  void stop();
  /// Runs the loop until stop(). A shortage of memory or threads on it costs the sessions, and no more.
  void run();

  /// Call step() after changing anything through this.
  [[nodiscard]] sync::Synchronizer& synchronizer() { return synchronizer_; }
  [[nodiscard]] const db::NodeId& root() const { return policy_.root; }
  [[nodiscard]] const std::string& user_agent() const { return access_.user_agent; }
  /// For the sessions that are opened from now on.
  void replace_login(const session::Access::NewLogin& login) { access_.replace_login(login); }
  /// Tells the commit listeners of the graph as it is, if there is one.
  void tell_the_present_state();
  void step();
  [[nodiscard]] const ServerWarnings& warnings() const { return warnings_; }

  // These two are for any thread.
  /// Calls `read` with the graph, with what that very state was committed under, and with its
  /// Edition::number.
  using ReadGraph = std::function<void(const db::View&, const sync::Provenance&, std::uint64_t number)>;
  void read_with_provenance(const ReadGraph& read);
  void log(LogLevel level, std::string message) { reporter_.log(level, std::move(message)); }

 private:
  struct Connection;

  void on_listing(const discovery::Listing& listing);
  void on_problem(const std::string& problem);
  void on_subscribed(sync::SessionId id);
  void pass_on_relay_report(sync::SessionId id);
  void on_entries(sync::SessionId id, std::span<const Entry> entries);
  void on_snapshot_bytes(sync::SessionId id, const Progress& progress);

  [[nodiscard]] Edition present_edition();
  /// What no session would notice in time: a new login that is wrong, and a source of truth that is down.
  void check_health();
  void on_login_checked(const std::string& problem);
  void step_within(Duration delay);
  void drop_sessions(const char* cause);

  void perform(const sync::Subscribe& action);
  void perform(const sync::ReadMarker& action);
  void perform(const sync::Probe& action);
  void perform(const sync::Close& action);
  void perform(const sync::Rediscover& action);
  void perform(const sync::Ask& action) { truth_threads_->ask(action); }
  void perform(const sync::Commit& action);
  void perform(const sync::Lost& /*only_for_the_history*/) {}
  void perform(const sync::Announce& action);
  void perform(const sync::Log& action);

  Connection& connect(sync::SessionId id, const std::string& server, Duration setup_limit);
  void unless_it_is_the_same_server(sync::SessionId id, std::optional<sync::SessionId> beside,
                                    std::function<void()> log_in);
  void subscribe(sync::SessionId id);
  void fail(sync::SessionId id, const Error& error);
  void forget(sync::SessionId id);

  http::Loop* loop_;
  const db::Graph* graph_;
  HistoryKeeper* history_keeper_;
  const CommitListeners* commit_listeners_;
  sync::Policy policy_;
  session::Access access_;
  std::shared_ptr<discovery::Source> source_;
  std::function<void()> after_step_;

  Reporter reporter_;
  ServerWarnings warnings_;
  sync::Synchronizer synchronizer_;
  http::Timer timer_;
  Deadline next_step_;
  http::Timer health_timer_;
  session::LoginCheck login_check_;
  std::map<sync::SessionId, std::unique_ptr<Connection>> connections_;
  std::unique_ptr<TruthThreads> truth_threads_;  ///< Null without a source of truth, and after stop().
  std::mutex baseline_mutex_;
  /// Held while the baseline may change, and from a commit until the baseline has followed it. If memory runs
  /// out, that is in drop_sessions().
  std::unique_lock<std::mutex> baseline_lock_{baseline_mutex_, std::defer_lock};
  std::uint64_t commits_ = 0;  ///< Under that lock.
  bool is_running_ = false;
};

}  // namespace ifmap_v1::client
