#include "ifmap/src/sync/floors.hpp"

#include "ifmap/src/text/escape.hpp"

namespace ifmap::sync {

bool Floors::is_below(const Marker& marker) const {
  const auto floor = by_database_.find(marker.database);
  return marker.generation && floor != by_database_.end() && *marker.generation < floor->second.generation;
}

std::optional<std::string> Floors::objection(const Marker& marker, const db::Stage& stage,
                                             bool is_source) const {
  const auto found = by_database_.find(marker.database);
  if (!marker.generation || found == by_database_.end()) return std::nullopt;
  const Floor& floor = found->second;
  const bool lacks_next_batch =
      marker.generation == floor.generation && !is_source && floor.beyond.may_be_missing_from(stage);
  if (!is_below(marker) && !lacks_next_batch) return std::nullopt;

  const std::string database =
      marker.database.empty() ? "" : " of database '" + printable(marker.database) + "'";
  const std::string start = "behind: it is at generation " + std::to_string(*marker.generation) + database;
  if (lacks_next_batch) {
    return start +
           ", and lacks items that were published after that; a newer marker or a release ends the wait";
  }
  return start + ", and the graph at " + std::to_string(floor.generation) +
         "; if the database was rebuilt, release it";
}

void Floors::move_to(const Marker& marker, const Unmarked& beyond) {
  if (!marker.generation) return;
  Floor& floor = by_database_[marker.database];
  if (floor.generation != *marker.generation) floor = {.generation = *marker.generation};
  floor.beyond.add(beyond);
}

}  // namespace ifmap::sync
