#pragma once

#include <map>
#include <optional>
#include <string>

#include "ifmap/sync/candidate.hpp"
#include "ifmap/sync/position.hpp"

namespace ifmap_v1::sync {

/// How far the graph has come in each database, so that it never goes back.
class Floors {
 public:
  [[nodiscard]] bool is_below(const Marker& marker) const;
  [[nodiscard]] bool is_above(const Marker& marker) const;
  /// Why committing the candidate would take the graph back in time, if it would.
  [[nodiscard]] std::optional<std::string> objection(const Candidate& candidate) const;

  /// Records a commit. Within one generation the changes add up.
  void move_to(Position position);
  /// Records a commit that changed the graph under no generation, and so by an unknown amount.
  void lose_track();
  /// For a release, which may take the graph back.
  void forget(const std::string& database) { by_database_.erase(database); }

  /// That of the database which the graph has followed last, if any.
  [[nodiscard]] std::optional<Position> latest() const;

 private:
  /// Null for a marker without a generation, or of a database that the graph has never followed.
  [[nodiscard]] const Position* floor_for(const Marker& marker) const;

  std::string latest_database_;
  std::map<std::string, Position> by_database_;
};

}  // namespace ifmap_v1::sync
