#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "discovery/http/loop.hpp"
#include "discovery/http/message.hpp"
#include "discovery/http/trust.hpp"
#include "discovery/http/url.hpp"

namespace ifmap::http {

struct Failure {
  enum class Kind : std::uint8_t { unreachable, untrusted, closed, timed_out, malformed };
  Kind kind;
  std::string message;
};

/// One request, and what to do with its reply. Any handler may destroy the connection.
struct Exchange {
  Request request;
  /// How long the server may take to begin its reply. A long poll has no limit.
  std::optional<Duration> reply_within;

  std::function<void(const ReplyHead&)> on_head;
  /// The body, piece by piece as it arrives.
  std::function<void(std::string_view)> on_body;
  std::function<void(std::optional<Failure>)> on_done;
  std::uint32_t header_limit = 64U << 10U;
  /// Unlike the others, it must leave the connection alone.
  std::function<void()> on_first_byte = [] {};
};

/// A persistent HTTP or HTTPS connection with TCP keepalive, for one exchange at a time. It connects when it
/// is first used, and again if it has been closed. Once it is destroyed no handler runs.
class Connection {
 public:
  /// An exchange fails when no byte moves for `stall_limit`, however long it takes as a whole.
  Connection(Loop& loop, Url url, Trust trust, Duration stall_limit);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  void send(Exchange exchange);
  /// Abandons the exchange in flight, without calling its handlers.
  void close();
  /// Restarts the time limit of the exchange in flight, because the server is known to be busy for us.
  void extend_deadline();
  [[nodiscard]] bool is_busy() const;
  /// Whether a reply has begun and not ended, or bytes have arrived that have not been looked at yet.
  [[nodiscard]] bool has_unread() const;

 private:
  class Socket;
  Loop* loop_;
  Url url_;
  Trust trust_;
  Duration stall_limit_;
  std::shared_ptr<Socket> socket_;
};

}  // namespace ifmap::http
