#include "ifmap/mock/src/reach.hpp"

#include <algorithm>
#include <iterator>
#include <limits>

namespace ifmap_v1::mock {
namespace {

constexpr std::size_t unreached = std::numeric_limits<std::size_t>::max();

}  // namespace

Reach::Reach(Map& map, Search search, bool everything)
    : map_{&map}, search_{std::move(search)}, start_{map.place_of(search_.start)}, everything_{everything} {
  walk_afresh();
}

bool Reach::covers(PlaceId place) const {
  return everything_ || (place < depths_.size() && depths_[place] != unreached);
}

bool Reach::is_passable(PlaceId pair) const {
  return std::ranges::any_of((*map_)[pair].records,
                             [&](const auto& record) { return search_.follow.matches(record->metadata); });
}

std::vector<PlaceId> Reach::walk_afresh() {
  depths_.assign(map_->size(), unreached);
  depths_[start_] = 0;
  return spread((*map_)[start_].pairs);
}

std::vector<PlaceId> Reach::spread(std::vector<PlaceId> pairs) {
  depths_.resize(map_->size(), unreached);
  std::vector<PlaceId> gained;
  const auto reach = [&](PlaceId place, std::size_t depth) {
    if (depths_[place] <= depth) return false;
    if (depths_[place] == unreached) gained.push_back(place);
    depths_[place] = depth;
    return true;
  };
  for (std::size_t next = 0; next < pairs.size(); ++next) {
    const PlaceId pair = pairs[next];
    auto [near, far] = (*map_)[pair].ends.value();
    if (depths_[far] < depths_[near]) std::swap(near, far);
    if (depths_[near] >= search_.max_depth || !is_passable(pair)) continue;
    reach(pair, depths_[near]);
    if (reach(far, depths_[near] + 1))
      pairs.insert(pairs.end(), (*map_)[far].pairs.begin(), (*map_)[far].pairs.end());
  }
  return gained;
}

void Reach::append_rows(PlaceId place, std::vector<Row>& rows) const {
  for (const auto& record : (*map_)[place].records) {
    if (search_.report.matches(record->metadata)) rows.push_back({place, record});
  }
}

std::vector<Row> Reach::rows() const {
  std::vector<Row> all;
  for (PlaceId place = 0; place < map_->size(); ++place) {
    if (!covers(place)) continue;
    const std::size_t before = all.size();
    append_rows(place, all);
    const bool is_bare_identifier = all.size() == before && !(*map_)[place].ends;
    if (is_bare_identifier && (!everything_ || place == start_)) all.push_back({place, nullptr});
  }
  return all;
}

Edits Reach::follow(const Edits& edits) {
  Edits told;
  std::ranges::copy_if(edits.removed, std::back_inserter(told.removed),
                       [&](const Row& row) { return reports(row); });
  std::vector<Row> added_within;
  std::ranges::copy_if(edits.added, std::back_inserter(added_within),
                       [&](const Row& row) { return reports(row); });

  std::vector<PlaceId> gained;
  const auto is_cut = [&](const Row& row) {
    return (*map_)[row.place].ends && covers(row.place) && !is_passable(row.place);
  };
  if (!everything_ && std::ranges::any_of(edits.removed, is_cut)) {
    std::vector<std::size_t> before = depths_;
    before.resize(map_->size(), unreached);
    gained = walk_afresh();
    std::erase_if(gained, [&](PlaceId place) { return before[place] != unreached; });
    for (PlaceId place = 0; place < before.size(); ++place) {
      if (before[place] != unreached && !covers(place)) append_rows(place, told.removed);
    }
  } else if (!everything_) {
    std::vector<PlaceId> pairs;
    for (const Row& row : edits.added) {
      if ((*map_)[row.place].ends) pairs.push_back(row.place);
    }
    gained = spread(std::move(pairs));
  }

  // The same publish may have replaced or deleted what it added, or cut it off.
  std::ranges::copy_if(added_within, std::back_inserter(told.added), [&](const Row& row) {
    return covers(row.place) && std::ranges::count((*map_)[row.place].records, row.record) > 0;
  });
  for (const PlaceId place : gained) append_rows(place, told.added);
  return told;
}

}  // namespace ifmap_v1::mock
