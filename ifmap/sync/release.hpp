#pragma once

#include <string>

#include <fmt/format.h>

#include "ifmap/result.hpp"
#include "ifmap/sync/candidate.hpp"

namespace ifmap_v1::sync {

/// Names the items that the candidate would delete now.
inline std::string hold_id_of(const Candidate& candidate) {
  return fmt::format("{:010x}", candidate.stage().missing_fingerprint() >> 24U);
}

/// An operator's word that a session may commit, whatever it waits for. It is for the deletes that the
/// operator was shown, and lapses as soon as they are others.
class Release {
 public:
  struct Deletes {
    std::size_t count = 0;
    std::string hold_id;  ///< An operator may leave it out, and go by the count alone.
  };

  Result<> grant(const std::string& server, const Deletes& agreed, const Deletes& pending) {
    if (agreed.count != pending.count)
      return Error{Cause::refused,
                   fmt::format("{} would now delete {} items, not {}", server, pending.count, agreed.count)};
    if (!agreed.hold_id.empty() && agreed.hold_id != pending.hold_id)
      return Error{Cause::refused, server + " would now delete other items than it would then"};
    hold_id_ = pending.hold_id;
    return {};
  }

  void lapse_unless_it_fits(const Candidate& candidate) {
    if (is_granted() && hold_id_ != hold_id_of(candidate)) hold_id_.clear();
  }

  [[nodiscard]] bool is_granted() const { return !hold_id_.empty(); }

 private:
  std::string hold_id_;
};

}  // namespace ifmap_v1::sync
