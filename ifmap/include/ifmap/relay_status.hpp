#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "ifmap/namespace.hpp"

namespace ifmap_v1 {

/// A session of a relay that has subscribed.
struct SubscriberStatus {
  std::string user;     ///< Empty if the relay needs no login.
  std::string address;  ///< `ADDRESS:PORT`, from which it logged in.
  std::chrono::steady_clock::time_point since;
  bool is_polling = false;  ///< It waits for a reply, or is being sent one.
  /// The items of the graph that have changed since the last state that it was sent, counted before they are
  /// merged or filtered. Until it has its snapshot, all items.
  std::uint64_t backlog = 0;
  std::uint64_t unsent_bytes = 0;  ///< Of the reply that it is being sent.
  /// For how long it has had a backlog that has not been handed to the network.
  std::chrono::milliseconds lag = {};
};

/// One that a relay has turned away within the last ten minutes, and has not let in since.
struct RefusedClient {
  std::string host;
  std::string user;    ///< Empty unless it has named a user that the relay knows.
  std::string reason;  ///< Of the last refusal, for people.
  std::uint64_t times = 0;
  std::chrono::steady_clock::time_point last_at;
};

struct RelayStatus {
  std::string url;
  std::string pin;          ///< Of its present certificate, for Tls::pins.
  bool is_serving = false;  ///< Until there is a graph to serve, it refuses sessions.
  std::size_t connections = 0;
  std::size_t sessions = 0;
  /// Since it was made: wrong logins, and connections and sessions that were past a limit.
  std::uint64_t refusals = 0;
  std::vector<SubscriberStatus> subscribers = {};  ///< The oldest first.
  std::vector<RefusedClient> refused = {};         ///< The latest twenty.
};

}  // namespace ifmap_v1
