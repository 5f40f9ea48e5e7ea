#include <stdexcept>

#include "db/internal/reachability.hpp"
#include "ifmap/snapshot.hpp"

namespace ifmap_v1 {

db::Digest digest_of(const Snapshot& snapshot) {
  if (snapshot.from_json)
    throw std::invalid_argument{"a JSON dump has lost its namespaces, so it has no digest"};
  db::Digest digest = snapshot.graph.read().digest();
  db::Reachability{snapshot.root}.for_each_cut_off(
      db::Pinned{snapshot.graph}, [&](const db::Item& item) { digest -= db::Digest::of(item); });
  return digest;
}

}  // namespace ifmap_v1
