#pragma once

#include <optional>
#include <variant>

#include "ifmap/marker.hpp"
#include "ifmap/sync/evidence/history.hpp"

namespace ifmap_v1::sync {

/// How long one server may be ahead of another before that means something.
inline constexpr std::chrono::seconds usual_lead{2};
/// How long a difference between two servers must last to be reported, or put to the source of truth.
inline constexpr std::chrono::seconds lasting_time{5};

// What a session is to the graph. The source is *working* while it is synced with no open dispute, and for a
// moment after that has ended. It is *usable* if it is listed too. The other roles follow from that.

/// It is judged by the gate, and a commit makes it the source. Contenders are opened while there is no usable
/// source, to a server that is ahead of the source, and to one that an operator names. Once they are not
/// needed, one becomes the standby, if one is wanted, and the rest are closed.
struct Contender {
  /// What its server had shown before it was opened. It stands in until the snapshot is here.
  std::optional<Marker> expected_marker = {};
  bool is_wanted = false;  ///< By an operator.
  bool has_stood_by = false;
  bool awaits_an_answer = false;  ///< It gets no verdict until it has answered a probe.
};

/// The graph last came from it, so there is at most one. Unless it fails, or is neither listed nor working,
/// it stays until another session has committed. It is then closed, or takes one of the other roles.
struct Source {
  TimePoint since;
  History::Step first_step = 0;  ///< Or the first after its last purge.
  Deadline grace_ends = {};      ///< While it still counts as working, though it has a doubt.
};

/// It follows the graph beside a usable source, and changes nothing. There is at most one. It becomes a
/// contender when the source is no longer usable or has fallen behind it, and its waits begin only then.
struct Standby {
  /// It has no change from its snapshot that the source lacks, and none that a live source has ignored.
  bool is_in_step = false;
  /// Since when it has had changes that the source has not, while it has been in step.
  std::optional<TimePoint> leads_since = {};
};

using Role = std::variant<Contender, Source, Standby>;

}  // namespace ifmap_v1::sync
