#pragma once

#include <algorithm>

#include "ifmap/sync/synchronizer.hpp"

namespace ifmap_v1::sync {

// The decisions of fetch(), which takes a graph once, confirmed or not.

/// Whether every listed server has failed, or has answered without being confirmed.
inline bool has_tried_all(const Synchronizer& synchronizer) {
  const Servers& servers = synchronizer.servers();
  const auto has_been_tried = [&](const std::string& server) {
    if (servers.failures().contains(server)) return true;
    if (const Session* session = session_with(synchronizer.sessions(), server))
      return session->is_shut_out() && session->candidate().is_whole() && !session->may_be_cleared_until();
    return synchronizer.survey().has_heard_from(server) || servers.embedded().contains(server);
  };
  const std::vector<std::string> listed = servers.choice().urls();
  return !listed.empty() && std::ranges::all_of(listed, has_been_tried);
}

/// The session with the largest whole stage, or null.
inline Session* largest_whole(Sessions& sessions) {
  Session* largest = nullptr;
  for (Session& session : sessions) {
    if (!session.candidate().is_whole()) continue;
    if (largest == nullptr || session.candidate().stage().size() > largest->candidate().stage().size())
      largest = &session;
  }
  return largest;
}

}  // namespace ifmap_v1::sync
