#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ifmap/db/digest.hpp"

namespace ifmap_v1 {

inline constexpr const char* marker_namespace = "urn:ifmap-client:end-of-rib:1";

/// The end-of-RIB marker: a publisher's word that a server holds the whole graph. It is never in the graph.
struct Marker {
  std::string database = {};
  /// How far this server has followed the source of truth. Comparable between servers of one database.
  std::optional<std::uint64_t> generation = {};
  /// Of all that the root reaches, computed from the source of truth. A client commits only what matches it.
  std::optional<db::Digest> digest = {};

  bool operator==(const Marker&) const = default;
};

}  // namespace ifmap_v1
