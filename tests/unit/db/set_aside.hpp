#pragma once

#include <random>

#include "db/internal/sync_stage.hpp"

namespace ifmap_v1::test {

/// Now and then sets parts of the stage's difference aside, or takes them back.
inline void set_aside_at_random(db::SyncStage& stage, std::mt19937& random) {
  const auto any_absence = [&] { return static_cast<db::Absence>(random() % 3); };
  const auto any_objection = [&] { return static_cast<db::Objection>(random() % 3); };
  stage.start_sorting();
  if (const db::Absence from = any_absence(); random() % 4 == 0) stage.reclassify(from, any_absence());
  if (random() % 10 == 0) stage.stop_withholding(any_objection());
  if (random() % 3 != 0) return;
  stage.sort_revisions([&](const db::Revision& /*any*/) {
    return random() % 2 == 0 ? std::optional{any_objection()} : std::nullopt;
  });
}

}  // namespace ifmap_v1::test
