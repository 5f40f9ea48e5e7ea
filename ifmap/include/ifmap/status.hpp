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

/// In every state the graph stays readable. docs/end-of-rib.md says when it takes additions and edits.
enum class State : std::uint8_t {
  stopped,     ///< Before start() and after stop().
  connecting,  ///< No server has taken a subscription yet.
  loading,     ///< A snapshot is on its way, or a later reply that has outlasted the probe timeout.
  waiting,     ///< A snapshot is here, but it is not confirmed, or it is behind.
  held,        ///< A server would delete so much that its deletes are held back.
  synced,      ///< The graph follows a confirmed server, apart from any items that are disputed.
};

/// What has confirmed a server.
enum class Ground : std::uint8_t {
  digest,
  truth,
  release,
  marker,  ///< Without a digest.
  graph,   ///< No witness: the graph was confirmed before, and keeps whatever the server lacks.
  quiet,
  none,  ///< EndOfRib::none.
};

/// Why a session waits, or why items are disputed.
enum class Doubt : std::uint8_t {
  no_marker,
  withdrawn_marker,
  outdated_marker,  ///< The server has been reloaded since it was set.
  unreadable_marker,
  digest_mismatch,
  behind,  ///< By its generation.
  bare_root,
  too_deep,  ///< The graph reaches the server's limit on depth.
  mass_delete,
  early_marker,   ///< Missing items have come after it, or another server has had them since.
  earlier_state,  ///< The server has what the graph, or the source of truth, knows to be replaced or deleted.
  replay,         ///< It has gone back to such a state live, and is believed if that stands for some seconds.
  settling,       ///< Quiet mode's wait.
  better_server,
  slow_server,    ///< It may be about to show that it has what this one lacks.
  trailing,       ///< A relay, or any server in mode none, may not have had the last source's last changes.
  asking,         ///< The source of truth has not been heard yet.
  truth_objects,  ///< The source of truth has what the server lacks.
  truth_silent,   ///< It has given no answer, or a doubtful one.
  unattached,     ///< It has these items, but a whole server may lack them.
  smaller_bag,    ///< It knows that the bag exists, and not which values that has.
  stale,          ///< It has missed changes that the source of truth has, or is a relay that is cut off.
};

/// What ends a wait or a dispute.
enum class Remedy : std::uint8_t {
  marker,    ///< A new one.
  catch_up,  ///< The server gets what it lacks.
  another_server,
  truth,  ///< An answer of the source of truth.
  time,   ///< See SessionStatus::until.
  release,
};

/// Why the graph has come to follow another server. All but the last are about the one that it followed.
enum class MoveCause : std::uint8_t {
  lost,
  unlisted,
  slow,
  hung,
  unconfirmed,
  disputed,
  behind,
  stale,
  requested
};

// Each gives the name of the enumerator.
std::string_view to_string(State state);
std::string_view to_string(Ground ground);
std::string_view to_string(Doubt doubt);
std::string_view to_string(Remedy remedy);
std::string_view to_string(MoveCause cause);

/// Items that a server would delete, or take back to an earlier state, without proof. The graph keeps them as
/// it has them.
struct Dispute {
  Doubt cause = Doubt::asking;
  std::size_t items = 0;
  std::vector<Remedy> remedies = {};
  std::string reason = {};  ///< The cause and the remedies, for people.
  /// For Doubt::earlier_state and Doubt::stale, the first ten items. Client::pending_deletes() lists those of
  /// the other causes.
  std::vector<std::string> examples = {};
};

struct Move {
  std::string from;
  std::string to = {};
  MoveCause cause = MoveCause::lost;
  std::string detail = {};  ///< For people.
  std::chrono::steady_clock::time_point at = {};
};

/// How much of a snapshot or a file has been read.
struct Progress {
  std::uint64_t bytes = 0;
  std::optional<std::uint64_t> total_bytes = {};
  std::uint64_t items = 0;
};

struct SessionStatus {
  std::string server;
  State state = State::connecting;
  std::string reason;  ///< What is awaited, for people.
  std::chrono::steady_clock::time_point since;
  /// When the wait ends by itself, if nothing else happens.
  std::optional<std::chrono::steady_clock::time_point> until;
  /// Whether Client::release() would end the wait, or settle disputes.
  bool releasable = false;
  /// Names the items that it disputes, so that a release can be for exactly those.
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

  std::optional<Ground> ground = {};  ///< While it is synced.
  std::optional<Doubt> doubt = {};    ///< While it is waiting or held.
  std::vector<Remedy> remedies = {};  ///< Any one of them ends that.
  /// Empty if the graph takes nothing from this server.
  std::vector<Dispute> disputes = {};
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

/// About ClientOptions::source_of_truth.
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

  /// When the last comparison of the whole graph with it began.
  std::optional<std::chrono::steady_clock::time_point> last_compared = {};
};

/// Totals since the client was made.
struct Counters {
  std::uint64_t sessions_opened = 0;
  std::uint64_t sessions_lost = 0;
  std::uint64_t commits = 0;  ///< Including those that changed nothing.
  db::Difference committed;
  std::uint64_t takeovers = 0;  ///< How often a standby has become the source.
  std::uint64_t releases = 0;
};

struct Status {
  /// That of the session that the graph follows, or else of the one that has come furthest.
  State state = State::stopped;
  std::string server;
  /// One line, for people. When synced it is the name of `ground`, with "marker" for a digest too.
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

  // As in that session. The disputes stay while there is none that has a snapshot.
  std::optional<Ground> ground = {};
  std::optional<Doubt> doubt = {};
  std::vector<Remedy> remedies = {};
  std::vector<Dispute> disputes = {};

  bool ever_synced = false;  ///< As Client::ever_synced().
  std::optional<Move> last_move = {};
};

}  // namespace ifmap_v1
