#pragma once

#include <string>

#include "ifmap/client.hpp"
#include "ifmap/client/history.hpp"

namespace ifmap_v1 {

namespace client {
class CommitListeners;
}
namespace db {
class Losses;
}

/// What the rest of the project needs of a client, beyond its public interface.
struct ClientAccess {
  static client::CommitListeners& commit_listeners(Client& client);
  /// These hear of a commit only once the cache has it, on any thread, and only of its `after`.
  static client::CommitListeners& listeners_after_the_cache(Client& client);
  /// Throws std::invalid_argument if its cache could fall behind without a restart knowing of that.
  static void claim_the_cache(Client& client);
  /// Nothing unless the record of a commit has taken seconds, and has not ended.
  static std::optional<std::chrono::steady_clock::time_point> cache_stuck_since(const Client& client);
  static History history(const Client& client);
  /// By this, a server can tell that a request is from this very client.
  static const std::string& user_agent(const Client& client);
  /// As Client::pending_deletes(), but all of them, by node.
  static Result<db::Losses> pending_losses(const Client& client, const std::string& server);
  /// Returns once the client's own thread has had a turn.
  static void wait_for_its_thread(const Client& client);
};

}  // namespace ifmap_v1
