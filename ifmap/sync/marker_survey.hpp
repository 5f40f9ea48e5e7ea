#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "ifmap/marker.hpp"
#include "ifmap/sync/actions.hpp"

namespace ifmap_v1::sync {

/// What is known of the servers that we have no subscription to: their markers, read now and then.
class MarkerSurvey {
 public:
  struct Finding {
    std::optional<Marker> marker;  ///< Nothing if it has no valid one, or did not answer.
    TimePoint at;
  };

  void begin(SessionId id, const std::string& server) { asking_[server] = id; }

  /// Returns whom the question was put to, unless it has been forgotten.
  std::optional<std::string> end(SessionId id, std::optional<Marker> marker, TimePoint now) {
    const auto asked = std::ranges::find_if(asking_, [id](const auto& entry) { return entry.second == id; });
    if (asked == asking_.end()) return std::nullopt;
    findings_[asked->first] = {std::move(marker), now};
    return std::move(asking_.extract(asked).key());
  }

  /// Forgets the server. Returns the question that is under way, if there is one.
  std::optional<SessionId> forget(const std::string& server) {
    findings_.erase(server);
    const auto node = asking_.extract(server);
    return node ? std::optional{node.mapped()} : std::nullopt;
  }

  void forget_findings() { findings_.clear(); }

  /// When to ask the server, if it is asked every `interval`. Never while a question is under way.
  [[nodiscard]] Deadline due(const std::string& server, Duration interval) const {
    if (asking_.contains(server)) return std::nullopt;
    const auto found = findings_.find(server);
    return found == findings_.end() ? TimePoint::min() : found->second.at + interval;
  }

  [[nodiscard]] const std::map<std::string, Finding>& findings() const { return findings_; }

 private:
  std::map<std::string, SessionId> asking_;
  std::map<std::string, Finding> findings_;
};

}  // namespace ifmap_v1::sync
