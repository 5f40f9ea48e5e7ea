#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/http/connection.hpp"
#include "ifmap/protocol/reply_reader.hpp"
#include "ifmap/protocol/requests.hpp"
#include "ifmap/session/access.hpp"
#include "ifmap/status.hpp"

namespace ifmap_v1::session {

using OnReply = std::function<void(Result<protocol::Reply>)>;

struct Call {
  protocol::Request request;
  /// Any reply but the answer to the request is a failure. It may destroy the channel; the two below may not.
  OnReply on_reply;
  protocol::OnEntries on_entries = [](std::span<const Entry>) {};
  std::function<void(const Progress&)> on_bytes = [](const Progress&) {};
};

/// IF-MAP requests and replies over one connection, one at a time.
class Channel {
 public:
  /// `on_open_reply` is called when reply_open_since() has changed.
  Channel(
      http::Loop& loop, const http::Url& url, const Access& access,
      std::function<void()> on_open_reply = [] {});

  /// Without `reply_within`, the server may take for ever to begin its reply.
  void send(std::string_view session_id, Call call, std::optional<Duration> reply_within);

  /// Whether a reply has begun and not ended.
  [[nodiscard]] bool is_reading() const { return reader_ != nullptr; }
  /// When the first byte came of the reply that is arriving, if one is.
  [[nodiscard]] std::optional<TimePoint> reply_open_since() const { return reply_open_since_; }
  /// Whether the last request has failed because no reply began in time.
  [[nodiscard]] bool went_unanswered() const { return went_unanswered_; }
  [[nodiscard]] http::Connection& connection() { return connection_; }

 private:
  static constexpr unsigned ok = 200;

  void on_head(const http::ReplyHead& head);
  void on_body(std::string_view bytes);
  /// The body that comes with an HTTP error may be a SOAP Fault, which gives the reason.
  void read_complaint(std::string_view bytes);
  Error complaint();
  void on_done(const std::optional<http::Failure>& failure);
  /// Runs a step of the reader. One that runs short of memory or threads fails this reply and no more.
  template <class Step>
  std::optional<Error> within_our_means(Step step);
  void set_reply_open_since(std::optional<TimePoint> since);
  void abandon(Error error);
  void conclude(Result<protocol::Reply> result);

  const Access* access_;
  std::string path_;
  http::Connection connection_;
  std::function<void()> on_open_reply_;
  std::optional<TimePoint> reply_open_since_;
  Call call_;
  unsigned status_ = ok;
  bool went_unanswered_ = false;
  Progress progress_;
  std::optional<protocol::RelayReport> relay_report_;
  std::unique_ptr<protocol::ReplyReader> reader_;
};

}  // namespace ifmap_v1::session
