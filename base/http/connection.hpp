#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/http/descriptor.hpp"
#include "base/http/loop.hpp"
#include "base/http/message.hpp"
#include "base/http/trust.hpp"
#include "base/http/url.hpp"

namespace ifmap_v1::http {

struct Failure {
  enum class Kind : std::uint8_t {
    unreachable,
    untrusted,
    closed,
    stalled,     ///< No byte has moved for the stall limit.
    unanswered,  ///< The request was sent, and no reply began within Exchange::reply_within.
    malformed,
  };
  Kind kind;
  std::string message;
};

/// When a request may go on a new connection, because the old one was closed behind our back or an address of
/// the host has failed.
enum class Resend : std::uint8_t {
  never,          ///< The loss of its connection is news that the caller needs.
  if_unsent,      ///< The server must not get it twice.
  if_unanswered,  ///< Twice does no harm.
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
  Resend resend = Resend::if_unsent;

  // Unlike the others, these two must leave the connection alone.
  /// True at the first byte of a reply, and false again if that was only an interim one (1xx).
  std::function<void(bool is_open)> on_open_reply = [](bool) {};
  /// Just before the request is sent, with the address of our end of the connection.
  std::function<void(Request&, const std::string& own_address)> on_connected = {};
};

/// A persistent HTTP or HTTPS connection with TCP keepalive, for one exchange at a time. It connects when it
/// is first used, and again if it has been closed. It tries each address of the host until one answers. Once
/// it is destroyed no handler runs.
class Connection {
 public:
  /// An exchange fails when no byte moves for `stall_limit`, however long it takes as a whole.
  Connection(Loop& loop, Url url, Trust trust, Duration stall_limit);
  /// Plain HTTP over a Unix socket that is connected already. Once that is closed, every exchange fails.
  Connection(Loop& loop, Descriptor unix_socket, Duration stall_limit);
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

  /// Connects from now on only to the address that last answered `other`, which may be this connection. The
  /// other addresses of a name may be other servers.
  void stay_with(const Connection& other) { only_address_ = other.answering_address_; }

 private:
  class Socket;
  Loop* loop_;
  Url url_;
  Trust trust_;
  Duration stall_limit_;
  std::optional<Descriptor> unix_socket_;
  std::string answering_address_;
  std::string only_address_;
  std::shared_ptr<Socket> socket_;
};

}  // namespace ifmap_v1::http
