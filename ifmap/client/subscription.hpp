#pragma once

#include <functional>

#include "ifmap/query.hpp"
#include "ifmap/session/async_session.hpp"
#include "ifmap/sync/evidence/listening_clock.hpp"

namespace ifmap_v1::client {

/// Keeps a subscription going on a session: it logs in if need be, subscribes, polls without pause, and
/// probes.
class Subscription {
 public:
  struct Listener {
    std::function<void()> on_subscribed;
    protocol::OnEntries on_entries;
    std::function<void(const Progress&)> on_snapshot_bytes;
    std::function<void(bool had_snapshot)> on_reply_end;
    std::function<void(const sync::ProbeAnswer&)> on_answer;
    /// The last call. It may destroy the subscription, as may on_subscribed, on_reply_end and on_answer.
    std::function<void(const Error&)> on_failure;
  };

  Subscription(http::Loop& loop, session::AsyncSession& session, db::NodeId root, Duration probe_interval,
               Listener listener);

  /// Whether the server has refused to go deeper than protocol::usual_depth links.
  [[nodiscard]] bool is_depth_limited() const { return is_depth_limited_; }

  /// From the reply to `subscribe`, and then from each answer to a probe.
  [[nodiscard]] const std::optional<protocol::RelayReport>& relay_report() const { return relay_report_; }

  /// Does not wait for the probe interval. One that is under way serves instead.
  void probe();
  /// Sends another request between the probes, one at a time. `on_done` may destroy the subscription.
  void send(protocol::Request request, std::function<void()> on_done);

 private:
  /// Passes a failure to the listener, and a success to `then`.
  session::OnReply or_fail(std::function<void(const protocol::Reply&)> then);
  void subscribe();
  void poll();
  /// The connection for commands has become free.
  void go_on_asking();

  session::AsyncSession* session_;
  db::NodeId root_;
  Duration probe_interval_;
  Listener listener_;
  http::Timer poll_timer_;
  http::Timer probe_timer_;
  Deadline snapshot_due_;
  bool is_asking_ = false;
  std::optional<session::Call> waiting_;  ///< For a probe to be answered.
  bool is_depth_limited_ = false;
  std::optional<protocol::RelayReport> relay_report_;
};

}  // namespace ifmap_v1::client
