#include "ifmap/mock/src/map.hpp"

#include <algorithm>

#include "ifmap/mock/src/query.hpp"

namespace ifmap_v1::mock {

PlaceId Map::place_of(const db::NodeId& node) {
  const auto [entry, is_new] = identifiers_.try_emplace(to_string(node), places_.size());
  if (is_new) places_.push_back({.node = node});
  return entry->second;
}

PlaceId Map::place_of(const db::Item& item) {
  const PlaceId first = place_of(item.node);
  if (!item.peer) return first;
  const PlaceId second = place_of(*item.peer);
  const auto [entry, is_new] = pairs_.try_emplace(std::minmax(first, second), places_.size());
  if (is_new) {
    places_.push_back({.ends = std::pair{first, second}});
    places_[first].pairs.push_back(entry->second);
    if (second != first) places_[second].pairs.push_back(entry->second);
  }
  return entry->second;
}

void Map::check_cardinality(const db::Metadata& metadata) {
  const auto known =
      cardinalities_.try_emplace({metadata.name, metadata.xml_namespace}, metadata.cardinality).first;
  if (known->second == metadata.cardinality) return;
  throw Refusal{"InvalidMetadata", metadata.name + " is known with the other cardinality"};
}

void Map::add(PlaceId place, Record record, Edits& edits) {
  auto& records = places_[place].records;
  const auto added = std::make_shared<const Record>(std::move(record));
  if (added->metadata.cardinality == db::Cardinality::single) {
    std::erase_if(records, [&](const auto& old) {
      return old->metadata.name == added->metadata.name &&
             old->metadata.xml_namespace == added->metadata.xml_namespace;
    });
  }
  records.push_back(added);
  edits.added.push_back({place, added});
}

void Map::remove(PlaceId place, const std::function<bool(const Record&)>& matches, Edits& edits) {
  std::erase_if(places_[place].records, [&](const auto& record) {
    if (!matches(*record)) return false;
    edits.removed.push_back({place, record});
    return true;
  });
}

}  // namespace ifmap_v1::mock
