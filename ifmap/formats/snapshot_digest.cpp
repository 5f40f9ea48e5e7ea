#include <stdexcept>

#include "db/internal/pinned.hpp"
#include "ifmap/snapshot.hpp"

namespace ifmap_v1 {

db::Digest digest_of(const Snapshot& snapshot) {
  if (snapshot.from_json)
    throw std::invalid_argument{"a JSON dump has lost its namespaces, so it has no digest"};
  return db::Pinned{snapshot.graph}.digest_from(snapshot.root);
}

}  // namespace ifmap_v1
