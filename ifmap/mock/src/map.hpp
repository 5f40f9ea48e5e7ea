#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "ifmap/entry.hpp"

namespace ifmap_v1::mock {

/// Who published something, and when. One for each publish.
struct Stamp {
  std::string publisher;
  std::string session;  ///< Empty unless the metadata goes when this session ends.
  Timestamp time;
};

struct Record {
  db::Metadata metadata;
  std::shared_ptr<const Stamp> stamp;
};

using PlaceId = std::size_t;

/// Something in a result. Without a record it is a bare identifier.
struct Row {
  PlaceId place;
  std::shared_ptr<const Record> record;
};

/// Where metadata can sit: on an identifier, or on a pair of them.
struct Place {
  db::NodeId node;                                  ///< Of an identifier.
  std::vector<PlaceId> pairs;                       ///< Of an identifier: the pairs that it is part of.
  std::optional<std::pair<PlaceId, PlaceId>> ends;  ///< Of a pair.
  std::vector<std::shared_ptr<const Record>> records;
};

/// What one publish has done.
struct Edits {
  std::vector<Row> added;
  std::vector<Row> removed;
};

/// The server's metadata. It shares no code with the graph in db/, so that tests can judge the one by the
/// other. Places are never taken away, so a result can refer to them for as long as it waits.
class Map {
 public:
  PlaceId place_of(const db::NodeId& node);
  PlaceId place_of(const db::Item& item);

  [[nodiscard]] const Place& operator[](PlaceId place) const { return places_[place]; }
  [[nodiscard]] std::size_t size() const { return places_.size(); }

  /// Throws Refusal if the name has been used with the other cardinality.
  void check_cardinality(const db::Metadata& metadata);
  void add(PlaceId place, Record record, Edits& edits);
  void remove(PlaceId place, const std::function<bool(const Record&)>& matches, Edits& edits);

 private:
  std::deque<Place> places_;
  std::unordered_map<std::string, PlaceId> identifiers_;
  std::map<std::pair<PlaceId, PlaceId>, PlaceId> pairs_;
  std::map<std::pair<std::string, std::string>, db::Cardinality> cardinalities_;
};

}  // namespace ifmap_v1::mock
