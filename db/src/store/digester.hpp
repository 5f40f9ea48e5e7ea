#pragma once

#include <string>

#include "db/src/store/store.hpp"
#include "ifmap/db/digest.hpp"

namespace ifmap_v1::db {

/// Computes digests, in memory that it uses again.
class Digester {
 public:
  Digest of(const Item& item);
  Digest of(const ItemKey& key, Cardinality cardinality, std::string_view packed);
  /// Of all its values. In a stage's difference, those that a bag would lose count negatively.
  Digest of(const Store& store, Slot item);

 private:
  std::string value_;
  std::string record_;
};

/// Of the items that are not local. It walks them all, unless the store knows the answer.
Digest digest_of(const Store& store);

}  // namespace ifmap_v1::db
