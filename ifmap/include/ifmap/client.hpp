#pragma once

#include <chrono>
#include <memory>

#include "ifmap/db/graph.hpp"
#include "ifmap/db/local.hpp"
#include "ifmap/options.hpp"
#include "ifmap/result.hpp"
#include "ifmap/status.hpp"

namespace ifmap_v1 {

/// Keeps a complete, current copy of an IF-MAP graph. Every member may be called from any thread, also from
/// inside a callback.
class Client {
 public:
  /// Throws std::invalid_argument for bad options. It reads the cache, and does not connect yet.
  explicit Client(const ClientOptions& options);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  /// Stops, then waits for the callbacks that are due.
  ~Client();

  /// Begins to connect, on a thread of its own. It has no effect after the first time, or after stop().
  void start();
  /// Ends the sessions for good, within a fraction of a second, and brings the cache up to date. The graph
  /// stays readable.
  void stop();

  [[nodiscard]] const db::Graph& graph() const;
  /// For items of the application's own.
  [[nodiscard]] db::Local local();
  [[nodiscard]] Status status() const;

  /// Whether the graph has been confirmed at least once. It never turns false again.
  [[nodiscard]] bool ever_synced() const;
  /// Waits for ever_synced(), and returns it. stop() ends the wait. A feed may not have been called yet when
  /// it returns: for that there is db::Feed::wait_until_synced().
  bool wait_until_synced(std::chrono::milliseconds timeout) const;  // NOLINT(modernize-use-nodiscard)

  /// What committing the session with `server` would delete.
  [[nodiscard]] Result<std::vector<db::Item>> pending_deletes(const std::string& server,
                                                              const db::DeletesPage& page) const;

  /// The operator's word that a server which is held or behind is right. The arguments are what
  /// status() showed for its session. It is refused if any has changed, and it applies to one commit.
  Result<> release(const std::string& server, std::size_t deletes, const std::string& hold = {});
  /// Sends the client to another of its servers, named as status() names them. It returns once that one is
  /// being tried. The present server feeds the graph until the other has passed the gate with no more
  /// disputes. The request ends if that session fails, or with the next request.
  Result<> move_to(const std::string& server);

  /// For the sessions that are opened from now on. Those that are open go on with what they have, for as long
  /// as their servers accept it. It ends the use of `password_file`. Without `tls`, the TLS settings stay as
  /// they are. Throws std::invalid_argument if these could never work, and has then changed nothing.
  void set_credentials(std::string user, std::string password, const std::optional<Tls>& tls = {});

 private:
  friend struct ClientAccess;
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ifmap_v1
