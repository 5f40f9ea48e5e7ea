#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "db/src/store/keys.hpp"

namespace ifmap_v1::db {

/// What one commit wrote, for the other stages to be rebased by. A first graph needs no record.
struct CommitRecord {
  struct BagChange {
    std::string value;
    std::int64_t count = 0;
  };

  /// Those that it added, changed or deleted. No slot has two meanings within one commit.
  std::vector<Slot> items;
  /// What it put into each bag or took out, so that one value in a large bag costs one step.
  std::map<Slot, std::vector<BagChange>> bag_changes;
};

}  // namespace ifmap_v1::db
