#include "ifmap/client/fetch.hpp"

#include <algorithm>
#include <ranges>

#include "db/internal/access.hpp"
#include "ifmap/client/driver.hpp"
#include "ifmap/sync/single_fetch.hpp"

namespace ifmap_v1 {
namespace {

sync::Policy unattended(const ClientOptions& options) {
  sync::Policy policy{options};
  policy.is_single_fetch = true;
  policy.keeps_a_standby = false;
  return policy;
}

/// Runs a Driver on the calling thread until it has a graph, or it is clear that it will get none.
class Fetch {
 public:
  Fetch(const ClientOptions& client, FetchOptions options, client::OnWait on_wait)
      : options_{std::move(options)},
        on_wait_{std::move(on_wait)},
        snapshot_{.root = client.root},
        driver_{loop_,  snapshot_.graph,    history_keeper_,         commit_listeners_,
                client, unattended(client), [this] { after_step(); }} {}

  Result<Snapshot> run() && {
    if (options_.timeout) timer_.after(*options_.timeout, [this] { give_up(true); });
    const std::stop_callback on_stop{options_.stop, [this] { loop_.post([this] { cancel(); }); }};
    if (on_wait_ && options_.require_complete)
      report_timer_.every(std::chrono::seconds{1}, [this] { report_the_wait(); });
    driver_.start();
    loop_.run();
    snapshot_.graph.wait_for_callbacks();
    if (error_) return *error_;
    return std::move(snapshot_);
  }

 private:
  void after_step() {
    const sync::Synchronizer& synchronizer = driver_.synchronizer();
    const Status& status = synchronizer.status();
    const auto loading = std::ranges::find(status.sessions, State::loading, &SessionStatus::state);
    if (loading != status.sessions.end() && options_.on_progress) options_.on_progress(loading->snapshot);
    if (status.state == State::synced) return take_confirmed(status);

    const bool has_no_server = status.server.empty() && !status.discovery_problem.empty();
    if (!has_no_server && !sync::has_tried_all(synchronizer)) return;
    // Waiting does not mend a password or a certificate.
    const auto is_lasting = [](const Error& error) {
      return error.cause == Cause::unauthorized || error.cause == Cause::untrusted;
    };
    const bool servers_are_hopeless =
        !has_no_server && status.sessions.empty() &&
        std::ranges::all_of(synchronizer.servers().failures() | std::views::values, is_lasting);
    const std::optional<Error>& of_truth = synchronizer.inquirer().failure();
    if (!options_.require_complete || servers_are_hopeless || (of_truth && is_lasting(*of_truth)))
      give_up(false);
  }

  void report_the_wait() {
    if (driver_.synchronizer().status().state == State::loading) return;
    const std::string awaited = explain(false).message;
    if (std::exchange(last_awaited_, awaited) != awaited) on_wait_(awaited);
  }

  void cancel() {
    error_ = Error{Cause::not_confirmed, "interrupted"};
    finish();
  }

  void give_up(bool timed_out) {
    sync::Session* largest = sync::largest_whole(driver_.synchronizer().sessions());
    if (largest != nullptr && !options_.require_complete) {
      // Past the gate, so the driver must not step again.
      db::Access::commit(largest->candidate().stage_to_commit(), {.is_confirmed = false});
      return take(largest->server(), std::nullopt, largest->verdict().reason);
    }
    error_ = explain(timed_out);
    finish();
  }

  /// A graph that may be cut off loses its marker, or its dump would pass for whole.
  void take_confirmed(const Status& status) {
    const std::string doubt = driver_.doubt_about_depth();
    if (doubt.empty()) {
      snapshot_.ground = status.reason;
      return take(status.server, status.marker, {});
    }
    if (!options_.require_complete) return take(status.server, std::nullopt, doubt);
    error_ = Error{Cause::not_confirmed, client::doubt_about(status.server, doubt)};
    finish();
  }

  void take(const std::string& server, const std::optional<Marker>& marker, const std::string& doubt) {
    snapshot_.server = server;
    snapshot_.marker = marker;
    snapshot_.complete = doubt.empty();
    snapshot_.reason = doubt;
    snapshot_.warnings.assign(driver_.warnings().said().begin(), driver_.warnings().said().end());
    finish();
  }

  void finish() {
    timer_.cancel();
    report_timer_.cancel();
    driver_.stop();
  }

  Error explain(bool timed_out) {
    const sync::Synchronizer& synchronizer = driver_.synchronizer();
    const Status& status = synchronizer.status();
    Error error{Cause::unreachable, {}};
    const auto add = [&](const std::string& server, const std::string& cause) {
      error.message += (error.message.empty() ? "" : "; ") + server + ": " + cause;
    };
    for (const auto& [server, failure] : synchronizer.servers().failures()) {
      add(server, failure.message);
      error.cause = failure.cause;
    }
    for (const SessionStatus& session : status.sessions) {
      if (synchronizer.servers().failures().contains(session.server)) continue;
      add(session.server, session.reason.empty() ? "still connecting" : session.reason);
    }
    if (error.message.empty())
      add("discovery", status.discovery_problem.empty() ? "no answer" : status.discovery_problem);
    if (const std::optional<Error>& of_truth = synchronizer.inquirer().failure())
      error.cause = of_truth->cause;
    if (!timed_out) return error;
    return {Cause::not_confirmed, "no server was confirmed within " +
                                      in_seconds(options_.timeout.value_or(std::chrono::milliseconds{})) +
                                      ": " + error.message};
  }

  FetchOptions options_;
  client::OnWait on_wait_;
  std::string last_awaited_;
  http::Loop loop_;
  http::Timer timer_{loop_};
  http::Timer report_timer_{loop_};
  Snapshot snapshot_;
  client::HistoryKeeper history_keeper_;
  client::CommitListeners commit_listeners_;
  client::Driver driver_;
  std::optional<Error> error_;
};

}  // namespace

Result<Snapshot> client::fetch_even_unconfirmed(const ClientOptions& client, const FetchOptions& options,
                                                OnWait on_wait) {
  return Fetch{client, options, std::move(on_wait)}.run();
}

Result<Snapshot> fetch(const ClientOptions& client, const FetchOptions& options) {
  Result<Snapshot> taken = client::fetch_even_unconfirmed(client, options);
  if (!taken || taken->complete || client.end_of_rib == EndOfRib::none) return taken;
  return Error{Cause::not_confirmed, client::doubt_about(taken->server, taken->reason)};
}

}  // namespace ifmap_v1
