#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ifmap/db/stage.hpp"
#include "ifmap/marker.hpp"

namespace ifmap_v1 {

/// In every state the graph stays readable, as it was last confirmed.
enum class State : std::uint8_t {
  stopped,     ///< Before start() and after stop().
  connecting,  ///< No server has taken a subscription yet.
  loading,     ///< A snapshot is on its way, or a later reply that has outlasted the probe timeout.
  waiting,     ///< A snapshot is here, but it is not confirmed, or it is behind.
  held,        ///< A confirmed server would delete so much that the commit is held back.
  synced,      ///< The graph is that of a confirmed server, and follows it.
};

std::string_view to_string(State state);

/// How much of a snapshot or a file has been read.
struct Progress {
  std::uint64_t bytes = 0;
  std::optional<std::uint64_t> total_bytes = {};
  std::uint64_t items = 0;
};

struct SessionStatus {
  std::string server;
  State state = State::connecting;
  std::string reason;  ///< What is awaited.
  std::chrono::steady_clock::time_point since;
  /// When the wait ends by itself, if nothing else happens.
  std::optional<std::chrono::steady_clock::time_point> until;
  /// Whether Client::release() would end the wait, or delete the items that are kept.
  bool releasable = false;
  /// Names the items that it would delete, so that a release can be for exactly those.
  std::string hold;

  std::optional<Marker> marker;
  Progress snapshot;
  std::size_t items = 0;   ///< What the server has, as of its last whole reply.
  db::Difference pending;  ///< What making the graph equal to that would do.
  /// `pending.deleted`, split up: links by their type, and properties by the type of their node.
  std::map<std::string, std::size_t> deletes_by_type;
  /// When the last reply to a poll ended. Contrail's embedded server withholds all changes for as long as
  /// more keep coming, and only this shows it.
  std::optional<std::chrono::steady_clock::time_point> last_poll_reply = {};
};

/// The second session that ClientOptions::standby asks for. It may be up to a second old.
struct StandbyStatus {
  std::string server = {};  ///< Empty while there is none.
  /// Whether it would take over at once, if the source were lost now.
  bool ready = false;
  std::string reason = {};  ///< Why not.
  /// How many items have differed between it and the graph for over 5 s.
  std::size_t differing_items = 0;
};

/// About ClientOptions::source_of_truth, which is only probed while nothing is missing.
struct TruthStatus {
  std::string question = {};  ///< What it is being asked now, if anything.
  std::optional<std::chrono::steady_clock::time_point> last_asked = {};
  std::string problem = {};  ///< Why its last answer or probe failed, or left items in doubt.

  /// Items that the graph still has though its server lacks them, because they are not known to be gone.
  std::size_t kept = 0;
  std::size_t unattached = 0;  ///< Those of them that a whole server may lack.
  std::optional<std::chrono::steady_clock::time_point> kept_since = {};

  // Totals since the client was made.
  std::uint64_t questions = 0;
  std::uint64_t failures = 0;  ///< Questions and probes that had a problem.
};

/// Totals since the client was made.
struct Counters {
  std::uint64_t sessions_opened = 0;
  std::uint64_t sessions_lost = 0;
  std::uint64_t commits = 0;  ///< Including those that changed nothing.
  db::Difference committed;
  std::uint64_t takeovers = 0;  ///< How often a standby has become the source.
};

struct Status {
  /// That of the session that has come furthest, with its server and reason.
  State state = State::stopped;
  std::string server;
  /// One line. When synced it is the ground for confirmation: "marker", "truth", "quiet" or "none", or
  /// "release" for a server that was released without the marker that its mode requires.
  std::string reason;
  std::chrono::steady_clock::time_point since;  ///< When the state or the server last changed.

  /// Why discovery cannot answer, while it cannot.
  std::string discovery_problem;

  /// The graph is that of the cache file, and no server has confirmed it yet.
  bool cached = false;
  /// When the graph was last known to be current. Nothing while it is synced, and before there is a graph.
  std::optional<std::chrono::steady_clock::time_point> stale_since;
  std::optional<Marker> marker;         ///< What the graph was last committed under.
  std::vector<SessionStatus> sessions;  ///< All but the standby.
  Counters counters;
  std::optional<StandbyStatus> standby = {};  ///< Nothing unless one is asked for.
  std::optional<TruthStatus> truth = {};      ///< Nothing without a source of truth.
  /// Why the cache cannot be saved, while it cannot.
  std::string cache_problem = {};
  /// Why the server does not take a password or a certificate that has been replaced. The open session goes
  /// on, but the next one would fail.
  std::string login_problem = {};
};

}  // namespace ifmap_v1
