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
    if (!has_no_server && !sync::has_tried_all(synchronizer.roster(), Clock::now())) return;
    // Waiting does not mend a password or a certificate.
    const auto is_lasting = [](const std::optional<Error>& error) {
      return error && (error->cause == Cause::unauthorized || error->cause == Cause::untrusted);
    };
    const auto may_be_mended = [&](const sync::ServerRecord& server) {
      return server.failure && !is_lasting(server.failure);
    };
    const bool servers_are_hopeless =
        !has_no_server && status.sessions.empty() &&
        std::ranges::none_of(synchronizer.roster().servers().records() | std::views::values, may_be_mended);
    if (!options_.require_complete || servers_are_hopeless || is_lasting(synchronizer.truth().failure()))
      give_up(false);
  }

  void report_the_wait() {
    const Status& status = driver_.synchronizer().status();
    if (status.state == State::loading || status.doubt == Doubt::asking) return;
    const std::string awaited = explain(false).message;
    if (std::exchange(last_awaited_, awaited) != awaited) on_wait_(awaited);
  }

  void cancel() {
    error_ = Error{Cause::not_confirmed, "interrupted"};
    finish();
  }

  void give_up(bool timed_out) {
    sync::Session* largest = sync::largest_whole(driver_.synchronizer().roster().sessions());
    if (largest != nullptr && !options_.require_complete) {
      // Past the gate, so the driver must not step again.
      db::Access::commit(largest->stage_to_commit(), {.is_confirmed = false});
      return take(largest->server(), std::nullopt, largest->last_report().reason);
    }
    error_ = explain(timed_out);
    finish();
  }

  /// Mode none takes a graph that may be cut off. That loses its marker, or its dump would pass for whole.
  void take_confirmed(const Status& status) {
    const std::string doubt = driver_.synchronizer().baseline().may_be_cut_off() ? sync::too_deep : "";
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
    const auto& servers = synchronizer.roster().servers().records();
    for (const auto& [server, record] : servers) {
      if (!record.failure) continue;
      add(server, record.failure->message);
      error.cause = record.failure->cause;
    }
    for (const SessionStatus& session : status.sessions) {
      if (servers.at(session.server).failure) continue;
      add(session.server, session.reason.empty() ? "still connecting" : session.reason);
    }
    if (error.message.empty())
      add("discovery", status.discovery_problem.empty() ? "no answer" : status.discovery_problem);
    if (const std::optional<Error>& of_truth = synchronizer.truth().failure()) error.cause = of_truth->cause;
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
