#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ifmap/db/item.hpp"

// Replies as irond 0.5.8 writes them.
namespace ifmap_v1::bench {

/// Of one node, or one link.
std::string result_item(std::span<const db::Item> items);
enum class Marking : std::uint8_t { plain, with_a_digest };
/// Exactly `count` of them, shaped like Contrail's, with the marker, and in no useful order.
std::vector<std::string> snapshot_items(std::size_t count, Marking marking);

std::string result(std::string_view element, std::span<const std::string> items);
/// With the HTTP head.
std::string response(std::string_view answer);
inline std::string poll_response(const std::string& results) {
  return response("<pollResult>" + results + "</pollResult>");
}

inline db::NodeId router(std::size_t number) {
  return {"virtual-router", "default-global-system-config:compute-" + std::to_string(1 + number)};
}
inline db::NodeId hub() { return {"security-group", "hub"}; }

}  // namespace ifmap_v1::bench
