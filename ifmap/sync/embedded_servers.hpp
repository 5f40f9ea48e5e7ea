#pragma once

#include <map>
#include <string>

#include "base/backoff.hpp"

namespace ifmap_v1::sync {

/// Which servers have turned out to be the one inside Contrail's API server, and when each may be troubled
/// again. Such a server can hold no marker, and keeps a growing queue for every subscription that it has ever
/// had, until it is restarted.
class EmbeddedServers {
 public:
  EmbeddedServers(Duration retry_delay, Random::result_type seed)
      : fresh_backoff_{retry_delay, std::max<Duration>(retry_delay, std::chrono::minutes{5})},
        random_{seed} {}

  /// What the server's answer to a probe has shown.
  void note(const std::string& server, bool is_embedded, TimePoint now) {
    if (is_embedded) {
      known_.try_emplace(server, Known{fresh_backoff_}).first->second.seen_at = now;
    } else {
      known_.erase(server);
    }
  }

  [[nodiscard]] bool contains(const std::string& server) const { return known_.contains(server); }

  /// Only to learn whether another kind of server has taken its address.
  [[nodiscard]] TimePoint may_be_asked_at(const std::string& server) const {
    const auto found = known_.find(server);
    return found == known_.end() ? TimePoint::min() : found->second.seen_at + std::chrono::hours{1};
  }

  [[nodiscard]] TimePoint may_be_subscribed_at(const std::string& server) const {
    const auto found = known_.find(server);
    return found == known_.end() ? TimePoint::min() : found->second.not_before;
  }

  /// A subscription has failed soon after it was made, and the next is likely to fail in the same way.
  void put_off(const std::string& server, TimePoint now) {
    if (const auto found = known_.find(server); found != known_.end())
      found->second.not_before = now + found->second.backoff.next(random_);
  }

  void reset_delay(const std::string& server) {
    if (const auto found = known_.find(server); found != known_.end()) found->second.backoff.reset();
  }

  /// The test gets a pair of which the server is the first.
  void forget_if(auto is_forgotten) { std::erase_if(known_, is_forgotten); }

 private:
  struct Known {
    Backoff backoff;
    TimePoint seen_at = {};
    TimePoint not_before = TimePoint::min();
  };

  Backoff fresh_backoff_;
  Random random_;
  std::map<std::string, Known> known_;
};

}  // namespace ifmap_v1::sync
