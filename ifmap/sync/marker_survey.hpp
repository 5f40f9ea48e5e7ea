#pragma once

#include <map>
#include <optional>
#include <string>

#include "ifmap/sync/gate.hpp"
#include "ifmap/sync/servers.hpp"

namespace ifmap_v1::sync {

/// Reads the markers of the servers that we have no subscription to, and finds those that are worth one.
class MarkerSurvey {
 public:
  struct Finding {
    std::string server;
    std::optional<Marker> marker;  ///< Nothing if it has no valid one, or did not answer.
    TimePoint at;
  };

  explicit MarkerSurvey(const Servers& servers) : servers_{&servers} {}

  /// Asks each listed server that has no session, once every `interval`.
  void ask_when_due(const Sessions& sessions, Duration interval, TimePoint now, Agenda& agenda);
  /// Returns whom the question was put to, unless it has been forgotten.
  std::optional<std::string> on_answer(SessionId id, std::optional<Marker> marker, TimePoint now);

  /// Forgets the server, and ends the question to it, if one is under way.
  void forget(const std::string& server, Agenda& agenda);
  void forget_findings() { findings_.clear(); }
  void forget_dropped_servers();

  [[nodiscard]] bool has_heard_from(const std::string& server) const { return findings_.contains(server); }
  // Each returns null if there is none.
  [[nodiscard]] const Finding* one_ahead_of(const Marker& ours) const;
  [[nodiscard]] const Finding* one_acceptable_to(const Gate& gate) const;

 private:
  template <class Test>
  [[nodiscard]] const Finding* first_with_a_marker(Test passes) const;

  const Servers* servers_;
  std::map<std::string, SessionId> asking_;
  std::map<std::string, Finding> findings_;
};

}  // namespace ifmap_v1::sync
