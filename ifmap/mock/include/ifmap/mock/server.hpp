#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ifmap/marker.hpp"
#include "ifmap/mock/fault.hpp"
#include "ifmap/names.hpp"

namespace ifmap_v1::mock {

/// Whose quirks to have. docs/servers.md lists them.
enum class Dialect : std::uint8_t {
  stock,     ///< irond 0.5.8, with its check of extended names relaxed.
  juniper,   ///< irond 0.3.2 with Contrail's patches.
  embedded,  ///< The server inside Contrail 3.2's API server.
};

struct Certificate {
  std::string certificate_pem;
  std::string key_pem;
  std::string pin;  ///< For Tls::pins.
};

/// A new self-signed certificate for localhost, 127.0.0.1 and ::1. As a client's, `name` is its user.
Certificate make_certificate(const std::string& name);

struct Options {
  Dialect dialect = Dialect::stock;
  std::string address = "127.0.0.1";  ///< Must be a loopback address.
  std::uint16_t port = 0;             ///< 0 lets the kernel pick.
  /// Passwords by user. If it is empty, any user may log in with any password.
  std::map<std::string, std::string> users = {};
  /// If given, clients log in with a certificate from this authority, and not with a password.
  std::string client_ca_pem = {};
  bool chunked_replies = false;
  /// Where mark() puts the marker.
  db::NodeId root = config_root();
  /// A search or a subscription that asks for more is refused.
  std::optional<std::size_t> max_depth = {};
};

/// Totals since the server was made, except where noted.
struct Counters {
  std::size_t connections = 0;
  std::size_t logins = 0;
  std::size_t subscriptions = 0;
  std::size_t searches = 0;
  std::size_t probes = 0;
  std::size_t faults = 0;
  std::size_t open_sessions = 0;  ///< Now.
  std::size_t idle_polls = 0;     ///< Now: polls of subscribers that have been sent everything.
};

/// A real IF-MAP server on loopback, with faults on demand. It runs on its own thread from construction, and
/// every member may be called from any other. Bad options or items throw std::invalid_argument.
class Server {
 public:
  explicit Server(const Options& options = {});
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  [[nodiscard]] std::string url() const;
  [[nodiscard]] const Certificate& certificate() const;

  // These act as one publisher, such as Contrail's API server. Each call is one atomic publish.
  void publish(std::span<const db::Item> items);
  /// By name, as Session::remove().
  void remove(std::span<const db::Item> items);
  void mark(const Marker& marker = {});
  void withdraw_marker();
  /// Deletes all that it has published. A marker that a client has set survives.
  void purge();
  /// Publishes `batch` items every `interval`, in the background, and then the marker if one is given.
  void refill(std::vector<db::Item> items, std::size_t batch, std::chrono::milliseconds interval,
              std::optional<Marker> marker = {});

  /// Drops every connection, session and item, and refuses connections until start(). It keeps its port.
  void stop();
  void start();
  /// Both at once. The first client to come back finds `items`, and no marker.
  void restart(std::span<const db::Item> items = {});
  /// Ends every session, as a second login of its user would.
  void end_sessions();
  /// Closes every connection but those of polls, as a proxy with an idle timeout does. The sessions stay.
  void close_idle_connections();

  void inject(Fault fault);
  /// Removes all faults. Replies that they have already hit stay as they are.
  void heal();

  [[nodiscard]] Counters counters() const;
  /// Waits until `condition` holds, and returns whether it did.
  [[nodiscard]] bool wait_until(const std::function<bool(const Counters&)>& condition,
                                std::chrono::milliseconds timeout) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ifmap_v1::mock
