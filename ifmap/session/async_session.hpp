#pragma once

#include <string>

#include "ifmap/session/channel.hpp"

namespace ifmap_v1::session {

/// How long a server gets to acknowledge endSession. Without one it keeps our subscription for minutes.
inline constexpr std::chrono::milliseconds farewell_time{250};

/// Whether the server may have refused the form of a request, so that a plainer one could succeed.
inline bool is_refused_as_invalid(const Result<protocol::Reply>& reply) {
  return !reply && (reply.error().code == "Failure" || reply.error().code == protocol::soap_fault);
}

/// One IF-MAP session and its two connections: one for commands and one for the long poll. Servers tie both
/// to the session, so neither is ever used for another. A reply handler may destroy the session.
class AsyncSession {
 public:
  /// Until a poll begins to be answered, each command gets `setup_limit` for its reply.
  AsyncSession(http::Loop& loop, const http::Url& url, const Access& access, Duration setup_limit);

  /// Logs in, whatever the server's dialect.
  void open(OnReply on_open);
  /// Before that: finds out whether its server is the one that has the session `id`, by renewing that there.
  /// Logging in would end that session.
  void ask_whether_it_has(const std::string& id, std::function<void(const Result<bool>&)> done);
  /// For a session that has been renewed on another connection, since irond then refuses its old one.
  void replace_command_connection() { needs_a_new_connection_ = true; }
  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] bool is_open() const { return !id_.empty(); }
  [[nodiscard]] const std::string& publisher_id() const { return publisher_id_; }

  [[nodiscard]] Duration setup_limit() const { return setup_limit_; }
  /// After a failure: whether it was only that the server needed longer than that.
  [[nodiscard]] bool has_outlasted_setup_limit() const;

  void command(Call call);
  void poll(Call call, std::optional<Duration> reply_within);
  [[nodiscard]] bool is_reading_poll() const { return polls_.is_reading(); }
  /// Whether any part of a reply to the poll has arrived that has not been delivered.
  [[nodiscard]] bool has_unread_poll() { return polls_.connection().has_unread(); }

  using OnOpenReply = std::function<void(std::optional<TimePoint> since)>;
  /// Says since when a reply has been arriving on either connection, whenever one begins or ends.
  void watch_replies(OnOpenReply on_open_reply) { on_open_reply_ = std::move(on_open_reply); }

  /// Drops what is in flight, and tells the server if that can be done at once. `on_closed` may run before
  /// this returns.
  void close(std::function<void()> on_closed);

 private:
  void log_in(protocol::Extension extension, OnReply on_open);
  void report_open_reply() const;

  const Access* access_;
  Duration setup_limit_;
  OnOpenReply on_open_reply_;
  Channel commands_;
  Channel polls_;
  std::string id_;
  std::string publisher_id_;
  bool needs_a_new_connection_ = false;
  bool is_set_up_ = false;  ///< A poll has begun to be answered.
};

}  // namespace ifmap_v1::session
