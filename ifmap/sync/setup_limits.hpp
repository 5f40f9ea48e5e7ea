#pragma once

#include <algorithm>
#include <map>
#include <string>

#include "base/time.hpp"

namespace ifmap_v1::sync {

/// How long each server may take over a step of logging in and subscribing.
///
/// irond goes on walking the graph for a subscriber that has given up. With a fixed limit, a server that
/// needs longer would never be synced with, and would be kept busy by the retries.
class SetupLimits {
 public:
  explicit SetupLimits(Duration usual) : usual_{usual} {}

  [[nodiscard]] Duration of(const std::string& server) const {
    const auto found = lengthened_.find(server);
    return found == lengthened_.end() ? usual_ : found->second;
  }

  void lengthen(const std::string& server) {
    constexpr Duration longest = std::chrono::minutes{15};
    if (usual_ < longest) lengthened_.insert_or_assign(server, std::min(2 * of(server), longest));
  }

  /// `time` is from the start of a session to the end of its snapshot.
  void on_set_up(const std::string& server, Duration time) {
    if (time < usual_) lengthened_.erase(server);
  }

  /// The test gets a pair of which the server is the first.
  void forget_if(auto is_forgotten) { std::erase_if(lengthened_, is_forgotten); }

 private:
  Duration usual_;
  std::map<std::string, Duration> lengthened_;
};

}  // namespace ifmap_v1::sync
