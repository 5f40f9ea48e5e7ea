#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ifmap/names.hpp"

namespace ifmap_v1 {

struct MetadataName {
  std::string name;
  std::string xml_namespace = contrail_namespace;

  auto operator<=>(const MetadataName&) const = default;
};

/// What a search or a subscription covers.
struct Query {
  db::NodeId start = config_root();
  /// In links from `start`.
  std::uint8_t max_depth = 255;
  /// Follow only links with one of these names. Empty follows all.
  std::vector<MetadataName> follow = {};
  /// Report only metadata with one of these names. Empty reports all. irond 0.5.8 does the opposite, and
  /// leaves these out.
  std::vector<MetadataName> report = {};
};

/// How long published metadata stays on the server.
enum class Lifetime : std::uint8_t { forever, session };

}  // namespace ifmap_v1
