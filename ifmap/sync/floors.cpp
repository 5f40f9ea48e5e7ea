#include "ifmap/sync/floors.hpp"

#include <utility>

#include <fmt/format.h>

#include "base/escape.hpp"
#include "ifmap/sync/generation_lead.hpp"

namespace ifmap_v1::sync {
namespace {

/// For a candidate at the floor's own generation.
bool may_undo_changes(const Candidate& candidate, const Position& floor) {
  if (candidate.role() == Role::source) return false;
  const bool is_same_server = candidate.server() == floor.server;
  if (is_same_server && floor.marked_at && floor.marked_at == candidate.marker().marked_at()) return false;
  if (floor.changes.may_be_undone_by(candidate.stage())) return true;
  // What another server had before this marker, and the graph has not, must have been deleted after it.
  return floor.changes.knowledge() == ChangesSinceMarker::Knowledge::all_but_deletes && !is_same_server &&
         candidate.brings_older_items();
}

}  // namespace

const Position* Floors::floor_for(const Marker& marker) const {
  const auto found = by_database_.find(marker.database);
  return marker.generation && found != by_database_.end() ? &found->second : nullptr;
}

bool Floors::is_below(const Marker& marker) const {
  const Position* floor = floor_for(marker);
  return floor != nullptr && marker.generation < floor->marker.generation;
}

bool Floors::is_above(const Marker& marker) const {
  const Position* floor = floor_for(marker);
  return floor != nullptr && marker.generation > floor->marker.generation;
}

std::optional<std::string> Floors::objection(const Candidate& candidate) const {
  const Marker marker = candidate.marker().marker().value_or(Marker{});
  const Position* floor = floor_for(marker);
  if (floor == nullptr || is_above(marker)) return std::nullopt;
  // The digest has shown that the graph is exactly this generation, so any difference is suspect.
  const bool has_other_contents =
      candidate.role() != Role::source && floor->marker.digest && !candidate.stage().pending().empty();
  if (!is_below(marker) && !has_other_contents && !may_undo_changes(candidate, *floor)) return std::nullopt;

  const std::string database =
      marker.database.empty() ? "" : fmt::format(" of database '{}'", printable(marker.database));
  const std::string start =
      fmt::format("behind: it is at generation {}{}", marker.generation.value_or(0), database);
  if (is_below(marker)) {
    return fmt::format("{}, and the graph at {}; if the database was rebuilt, release it", start,
                       floor->marker.generation.value_or(0));
  }
  if (has_other_contents)
    return start + ", as the graph is, but has other contents; a newer marker or a release ends the wait";
  return fmt::format(
      "{}, and lacks items that were published after that, or would undo an edit or a delete; "
      "a newer marker or a release ends the wait",
      start);
}

void Floors::move_to(Position position) {
  if (!position.marker.generation) return;
  latest_database_ = position.marker.database;
  Position& floor = by_database_[latest_database_];
  if (has_same_generation(floor.marker, position.marker)) {
    floor.changes.add(position.changes);
    position.changes = std::move(floor.changes);
  }
  floor = std::move(position);
}

void Floors::lose_track() {
  for (auto& [database, floor] : by_database_) floor = Position{floor.marker};
}

std::optional<Position> Floors::latest() const {
  const auto found = by_database_.find(latest_database_);
  return found == by_database_.end() ? std::nullopt : std::optional{found->second};
}

}  // namespace ifmap_v1::sync
