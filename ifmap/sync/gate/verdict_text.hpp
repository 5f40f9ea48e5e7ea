#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ifmap/sync/session/session.hpp"

namespace ifmap_v1::sync {

// Turns rulings into sentences and advice. No decision reads any of it.

/// As Status::reason has it.
std::string_view reason_for(Ground ground);
/// What is wrong with the server.
std::string describe(Doubt doubt, const Session& session, TimePoint now);
/// The same with what ends the wait, for a ruling that is blocked.
std::string explain(const Session& session, const Ruling& ruling, TimePoint now);
std::vector<Remedy> remedies_for(const Session& session, const Ruling& ruling);
std::vector<Dispute> disputes_of(const Session& session, const Ruling& ruling, TimePoint now);

}  // namespace ifmap_v1::sync
