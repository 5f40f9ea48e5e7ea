#pragma once

#include <map>
#include <optional>
#include <string>

#include "ifmap/src/sync/candidate.hpp"
#include "ifmap/src/sync/position.hpp"

namespace ifmap::sync {

/// How far the graph has come in each database, so that it never goes back.
class Floors {
 public:
  [[nodiscard]] bool is_below(const Marker& marker) const;
  /// Why committing the candidate would take the graph back in time, if it would.
  [[nodiscard]] std::optional<std::string> objection(const Candidate& candidate) const;

  /// Records a commit. Within one generation the changes add up.
  void move_to(Position position);
  /// For a release, which may take the graph back.
  void forget(const std::string& database) { by_database_.erase(database); }

  /// Null for a marker without a generation, or of a database that the graph has never followed.
  [[nodiscard]] const Position* floor_for(const Marker& marker) const;

 private:
  std::map<std::string, Position> by_database_;
};

}  // namespace ifmap::sync
