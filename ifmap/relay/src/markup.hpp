#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ifmap/entry.hpp"
#include "ifmap/relay/src/request.hpp"

// The XML of replies, in a form that contrail-control can read. It has no SOAP Header, which that would take
// for an empty graph.
namespace ifmap_v1::relay {

inline constexpr const char* publisher_id = "relay";

/// What stands before and after an answer.
const std::string& envelope_start();
inline constexpr std::string_view envelope_end = "</ifmap:response></env:Body></env:Envelope>";

std::string error_result(const Refusal& refusal);

/// The attributes that a server adds to each value.
///
/// The graph keeps no timestamps, so every value has that of the relay's start, and the marker too. A client
/// then assumes that any item may be newer than the marker, which is the safe guess.
std::string stamp_for(std::chrono::system_clock::time_point start);

/// A resultItem for the node or the link of `ends`. Without values it has no <metadata>.
void append_result_item(std::string& out, const db::Item& ends, std::span<const db::Metadata> values,
                        std::string_view stamp);

}  // namespace ifmap_v1::relay
