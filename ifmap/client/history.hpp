#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "ifmap/status.hpp"

namespace ifmap_v1 {

struct Transition {
  std::chrono::system_clock::time_point at;
  State state = State::stopped;
  std::string server;
  std::string reason;
  std::optional<Move> move = {};  ///< If the graph came to follow another server then.
};

/// The end of a session that the client did not choose, or that it chose because of the server.
struct Loss {
  std::chrono::system_clock::time_point at;
  std::string cause;
};

struct ServerHistory {
  bool listed = false;  ///< Whether discovery names it at present.
  std::uint64_t sessions = 0;
  std::uint64_t losses = 0;
  std::optional<std::chrono::system_clock::time_point> last_commit;
  std::deque<Loss> recent_losses;  ///< The last ten, oldest first.
};

struct History {
  /// The last hundred, oldest first. A run of failed attempts to connect is one.
  std::deque<Transition> transitions;
  std::map<std::string, ServerHistory> servers;
};

}  // namespace ifmap_v1
