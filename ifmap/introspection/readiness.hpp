#pragma once

#include <atomic>
#include <string>

#include "base/escape.hpp"
#include "ifmap/client.hpp"

namespace ifmap_v1::introspection {

/// A node is ready once its graph is confirmed, and its named feeds and work queues have dealt with that.
/// Subgraphs do not count, or one vRouter's share could keep the node from all the others.
///
/// It then stays ready, as it does through an outage: taking it out of service would cost more than a feed
/// that is behind.
class Readiness {
 public:
  /// Empty if it is ready. Any thread may ask.
  [[nodiscard]] std::string why_not(const Client& client) const {
    if (has_been_ready_) return {};
    if (!client.ever_synced()) return "no graph is confirmed yet: " + client.status().reason;
    for (const auto& [name, feed] : client.graph().health().feeds) {
      if (!name.empty() && !feed.synced)
        return printable(name) + " has not dealt with the confirmed graph yet";
    }
    has_been_ready_ = true;
    return {};
  }

 private:
  mutable std::atomic<bool> has_been_ready_ = false;
};

}  // namespace ifmap_v1::introspection
