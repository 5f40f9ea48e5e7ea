#include "ifmap/sync/evidence/provenance.hpp"

#include <unordered_set>
#include <utility>

namespace ifmap_v1::sync {

void bring_up_to_date(Provenance& provenance, std::vector<Provenance> commits) {
  std::unordered_set<db::Trait> written;
  for (Provenance& commit : commits) {
    written.insert(commit.written.begin(), commit.written.end());
    for (const db::Trait trait : commit.past) written.erase(trait);
    provenance.past.insert(provenance.past.end(), commit.past.begin(), commit.past.end());
    commit.past = std::move(provenance.past);
    provenance.excuses.discrepancies.merge(commit.excuses.discrepancies);
    commit.excuses.discrepancies = std::move(provenance.excuses.discrepancies);
    if (commit.position && provenance.position)
      commit.position->continue_from(std::move(*provenance.position));
    provenance = std::move(commit);
  }
  provenance.written.clear();
  std::erase_if(provenance.past, [&](db::Trait trait) { return written.contains(trait); });
}

}  // namespace ifmap_v1::sync
