#pragma once

#include <functional>

#include "ifmap/query.hpp"
#include "ifmap/src/session/async_session.hpp"

namespace ifmap::client {

/// Keeps a subscription going on a session: it logs in, subscribes, polls without pause, and probes.
class Subscription {
 public:
  struct Listener {
    std::function<void()> on_subscribed;
    protocol::OnEntries on_entries;
    std::function<void(const Progress&)> on_snapshot_bytes;
    std::function<void(bool had_snapshot)> on_reply_end;
    std::function<void()> on_alive;
    /// The last call. It may destroy the subscription, as may on_subscribed and on_reply_end.
    std::function<void(const Error&)> on_failure;
  };

  struct Timing {
    Duration probe_interval;
    Duration setup_timeout;
  };

  Subscription(http::Loop& loop, session::AsyncSession& session, db::NodeId root, Timing timing,
               Listener listener);

 private:
  /// Passes a failure to the listener, and a success to `then`.
  session::OnReply or_fail(std::function<void(const protocol::Reply&)> then);
  void subscribe();
  void poll();
  void probe_later();

  session::AsyncSession* session_;
  db::NodeId root_;
  Timing timing_;
  Listener listener_;
  http::Timer poll_timer_;
  http::Timer probe_timer_;
  Deadline snapshot_due_;
};

}  // namespace ifmap::client
