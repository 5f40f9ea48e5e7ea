#pragma once

#include <optional>
#include <variant>

#include <boost/container/static_vector.hpp>

#include "base/time.hpp"
#include "db/internal/sync_stage.hpp"
#include "ifmap/status.hpp"

namespace ifmap_v1::sync {

/// The server is confirmed.
struct Open {
  Ground ground;
};

struct Blocked {
  Doubt why;
  /// When that ends by itself, as a reading of the session's clock.
  std::optional<Duration> until = {};
};

using Verdict = std::variant<Open, Blocked>;

inline bool is_open(const Verdict& verdict) { return std::holds_alternative<Open>(verdict); }

/// The disputes that the witnesses settle in the server's favour.
struct Proof {
  boost::container::static_vector<db::Absence, 8> of_deletes = {};
  bool of_smaller_bags = false;
  bool of_earlier_states = false;
  bool is_conclusive = false;  ///< It would do for a mass delete.
  bool is_a_release = false;
  bool of_unverified = false;
};

/// What the gate makes of a session.
struct Ruling {
  Verdict verdict;
  /// Whether a commit may take its additions and edits, and what `proof` covers. It may be blocked all the
  /// same.
  bool lets_changes_flow = false;
  Proof proof = {};
  bool is_mass_delete = false;
  bool is_releasable = false;
};

}  // namespace ifmap_v1::sync
