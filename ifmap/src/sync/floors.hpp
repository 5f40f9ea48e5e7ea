#pragma once

#include <map>
#include <optional>
#include <string>

#include "ifmap/marker.hpp"
#include "ifmap/src/sync/unmarked.hpp"

namespace ifmap::sync {

/// How far the graph has come in each database, so that it never goes back.
class Floors {
 public:
  [[nodiscard]] bool is_below(const Marker& marker) const;

  /// Why a server with this marker and stage would take the graph back in time, if it would. The session that
  /// the graph last came from `is_source`: what it deletes has really been deleted.
  [[nodiscard]] std::optional<std::string> objection(const Marker& marker, const db::Stage& stage,
                                                     bool is_source) const;

  /// Records a commit. It lowers the floor if the marker is below it, which only a release lets through.
  void move_to(const Marker& marker, const Unmarked& beyond);

 private:
  struct Floor {
    std::uint64_t generation = 0;
    Unmarked beyond;
  };

  std::map<std::string, Floor> by_database_;
};

}  // namespace ifmap::sync
