#pragma once

#include <algorithm>
#include <optional>

#include "ifmap/cli/server_findings.hpp"
#include "ifmap/marker.hpp"

// How `verify` decides which server is wrong.
namespace ifmap_v1::cli {

using Discrepancies = std::vector<Discrepancy>;

/// One look at one server.
struct Look {
  std::string server = {};
  std::string problem = {};  ///< Why it cannot be judged.
  std::size_t items = 0;
  std::size_t passed_over = 0;  ///< Of those, by the API.
  bool has_links = false;
  std::optional<Marker> marker = {};
  bool fails_its_digest = false;
  /// With the API, or else with each server in turn.
  std::vector<Discrepancies> comparisons = {};

  [[nodiscard]] bool matches_a_digest() const { return marker && marker->digest && !fails_its_digest; }
  [[nodiscard]] bool shows_a_difference() const {
    return fails_its_digest || !std::ranges::all_of(comparisons, &Discrepancies::empty);
  }
};

std::vector<ServerFindings> judge_by_the_api(std::span<const Look> looks);
/// Of two that differ, the one with the later generation is right, or else one that matches its digest, or
/// else the one that more servers agree with.
std::vector<ServerFindings> judge_by_each_other(std::span<const Look> looks);

}  // namespace ifmap_v1::cli
