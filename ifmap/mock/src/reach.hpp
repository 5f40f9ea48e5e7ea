#pragma once

#include <vector>

#include "ifmap/mock/src/map.hpp"
#include "ifmap/mock/src/query.hpp"

namespace ifmap_v1::mock {

/// The part of the map that a search reaches, kept up to date as the map changes.
class Reach {
 public:
  /// With `everything` it ignores links and reaches the whole map, as Contrail's embedded server does.
  Reach(Map& map, Search search, bool everything);

  [[nodiscard]] const Search& search() const { return search_; }
  /// All that it reaches and may report.
  [[nodiscard]] std::vector<Row> rows() const;
  [[nodiscard]] bool reports(const Row& row) const {
    return covers(row.place) && search_.report.matches(row.record->metadata);
  }

  /// What a subscriber must be told about a publish, including all that it has joined to the graph or cut
  /// off.
  Edits follow(const Edits& edits);

 private:
  [[nodiscard]] bool covers(PlaceId place) const;
  [[nodiscard]] bool is_passable(PlaceId pair) const;
  /// Extends the reach across `pairs` and onwards. Returns the places that it has gained.
  std::vector<PlaceId> spread(std::vector<PlaceId> pairs);
  std::vector<PlaceId> walk_afresh();
  void append_rows(PlaceId place, std::vector<Row>& rows) const;

  const Map* map_;
  Search search_;
  PlaceId start_;
  bool everything_;
  std::vector<std::size_t> depths_;  ///< By place.
};

}  // namespace ifmap_v1::mock
