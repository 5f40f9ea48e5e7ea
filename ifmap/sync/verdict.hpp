#pragma once

#include <optional>
#include <string>

#include "base/time.hpp"
#include "ifmap/status.hpp"

namespace ifmap_v1::sync {

/// What a session waits for, if anything.
struct Verdict {
  State state = State::waiting;  ///< `synced` means that the gate is open.
  std::string reason;
  /// When the verdict will change by itself, as a reading of the candidate's clock.
  std::optional<Duration> ends_at = {};
  bool releasable = false;
};

}  // namespace ifmap_v1::sync
