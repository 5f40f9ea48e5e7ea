#pragma once

#include <algorithm>

#include "ifmap/sync/schedule/roster.hpp"

namespace ifmap_v1::sync {

// The decisions of fetch(), which takes a graph once, confirmed or not.

/// Whether every listed server has failed, or has answered without being confirmed.
inline bool has_tried_all(const Roster& roster, TimePoint now) {
  const auto has_been_tried = [&](const std::string& server) {
    const ServerRecord& record = roster.servers().records().at(server);
    if (record.failure) return true;
    if (const Session* session = roster.with(server))
      return session->is_waiting() && session->is_whole() && !session->may_be_cleared_until() &&
             session->initial_check().may_be_in_flight_until() <= now;
    return record.finding || record.embedded || roster.is_in_use(server);
  };
  const std::vector<std::string> listed = roster.servers().choice().urls();
  return !listed.empty() && std::ranges::all_of(listed, has_been_tried);
}

/// The session with the largest whole stage, or null.
inline Session* largest_whole(Sessions& sessions) {
  Session* largest = nullptr;
  for (Session& session : sessions) {
    if (session.is_whole() && (largest == nullptr || session.stage().size() > largest->stage().size()))
      largest = &session;
  }
  return largest;
}

}  // namespace ifmap_v1::sync
