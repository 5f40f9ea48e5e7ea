#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/http/certificate.hpp"
#include "base/http/descriptor.hpp"
#include "base/http/loop.hpp"
#include "base/http/message.hpp"
#include "base/http/url.hpp"
#include "base/rotating.hpp"

namespace ifmap_v1::http {

/// One accepted connection.
class Peer {
 public:
  Peer() = default;
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  virtual ~Peer() = default;

  /// Queues bytes as they are. `then` runs once they are written, unless the connection closes first.
  virtual void write(std::string bytes, std::function<void()> then) = 0;
  [[nodiscard]] virtual bool is_writing() const = 0;
  virtual void close() = 0;
  /// Sends a whole reply, and then closes.
  void answer(const Request& request, const Reply& reply);
  /// The common name in its verified client certificate, or empty.
  [[nodiscard]] virtual std::string certified_name() = 0;
  /// `ADDRESS:PORT` of the other end.
  [[nodiscard]] virtual const std::string& address() const = 0;
};

/// For a server that anyone may reach. A connection then carries one request.
struct Bounds {
  Duration lifetime{};
  std::size_t connections = 0;  ///< The oldest makes way.
};

/// PEM files, which each new connection gets as they are by then.
struct TlsFiles {
  std::filesystem::path cert = {};
  std::filesystem::path key = {};  ///< By default it is in the certificate's file.
  std::filesystem::path client_ca = {};
};

struct ServerOptions {
  std::string address = "127.0.0.1";
  std::uint16_t port = 0;            ///< 0 lets the kernel pick.
  std::optional<Identity> identity;  ///< Plain HTTP without one, here or in the files.
  std::string client_ca_pem;         ///< If given, every client needs a certificate from it.
  TlsFiles files;                    ///< Those that are given take the place of the two above.
  bool takes_old_tls = false;        ///< 1.0 and 1.1.
  /// One that listens already, in place of the address and the port. The server uses a copy of it. It then
  /// has no url(), its peers have no address(), and it must not be shut().
  const Descriptor* unix_socket = nullptr;

  std::optional<Bounds> bounds;
  /// A larger body gets status 413.
  std::uint64_t body_limit = std::uint64_t{1} << 30U;
  /// A small write then waits until the one before it has been acknowledged.
  bool uses_nagle = false;
  /// Or a long poll of a host that has died is held for ever.
  bool uses_keepalive = false;

  /// If it returns false, the new connection is kept open but never read.
  std::function<bool()> on_accept;
  /// Before the handshake. It may close the connection.
  std::function<void(const std::shared_ptr<Peer>&)> on_opened;
  std::function<void(const std::shared_ptr<Peer>&, Request)> on_request;
  /// For a failed handshake, or a request that is too large or malformed, which `on_request` never hears of.
  std::function<void(const Peer&, const std::string& why)> on_refused;
  std::function<void(const Peer&)> on_closed;

  [[nodiscard]] bool has_tls() const { return identity || !files.cert.empty(); }
};

/// Options that listen on `ADDRESS:PORT` or `localhost:PORT`. Throws std::invalid_argument, which names
/// `who`.
ServerOptions listening_on(const std::string& place, std::string_view who, std::uint16_t example_port);
bool is_loopback(std::string_view address);

/// Accepts connections and parses their requests. Replies are left to the caller, which may take its time.
class Server {
 public:
  /// Throws std::invalid_argument if it cannot listen there, or cannot use the files.
  Server(Loop& loop, ServerOptions options);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  [[nodiscard]] const Url& url() const;
  /// The fingerprint of the certificate that a new connection gets. Only for a server with TLS.
  [[nodiscard]] std::string pin() const;
  [[nodiscard]] std::optional<FileNews> check_files() const;

  /// Closes every connection and refuses new ones, but keeps the port.
  void shut();
  void reopen();
  /// Closes every connection and accepts again, for when memory has run out in a handler.
  void start_afresh();

 private:
  class Listener;
  std::shared_ptr<Listener> listener_;
};

}  // namespace ifmap_v1::http
