#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "ifmap/sync/session/session.hpp"

namespace ifmap_v1::sync {

// The gate decides what the graph may take from a session. It writes nothing. docs/end-of-rib.md has its
// rules, in the order of gate.cpp.

/// `session` must be whole. `rivals` are all the others, apart from the standby.
Ruling judge(const Session& session, std::span<const Session* const> rivals, TimePoint now);

/// For a session that an operator has released, and that judge() has given this ruling.
Ruling release(const Session& session, const Ruling& ruling);

/// How a server's marker shows that it would take the graph back.
enum class Lag : std::uint8_t { no_generation, older_generation, other_contents, undoes_changes };
std::optional<Lag> lag_of(const Session& session);

}  // namespace ifmap_v1::sync
