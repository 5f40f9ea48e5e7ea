#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ifmap/sync/evidence/position.hpp"

namespace ifmap_v1::sync {

/// What releases have accepted for good, so that an operator is not asked again after each restart.
struct Excuses {
  std::string unmarked_server = {};
  db::Digest digest_difference = {};
  bool is_cut_off = false;  ///< At its server's limit on depth.
  std::set<db::Trait> discrepancies =
      {};  ///< From the source of truth, such as objects that no server is ever sent.

  bool operator==(const Excuses&) const = default;
};

/// What a cache keeps of a Baseline.
struct Provenance {
  std::optional<Marker> marker;  ///< That of the last commit.
  /// At the last generation that the graph has had, which commits without a marker may have followed.
  std::optional<Position> position;
  std::vector<db::Trait> past = {};
  std::size_t peak = 0;
  std::optional<std::size_t> size_when_held = {};
  bool doubts_markers = false;
  Excuses excuses = {};
  std::string server =
      {};  ///< That has last changed the graph. Empty if it may lack what another has added lately.
  /// The graph may have been further on than this, and have been served so.
  bool may_be_behind = false;
  /// Only in what one commit adds: the traits that are past no longer.
  std::vector<db::Trait> written = {};
};

/// Adds up what Baseline::last_commit() has said of each commit since `provenance`.
void bring_up_to_date(Provenance& provenance, std::vector<Provenance> commits);

}  // namespace ifmap_v1::sync
