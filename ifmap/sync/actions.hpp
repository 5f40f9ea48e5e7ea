#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/time.hpp"
#include "db/internal/sync_stage.hpp"
#include "ifmap/options.hpp"
#include "ifmap/protocol/marker_watch.hpp"
#include "ifmap/status.hpp"

namespace ifmap_v1::sync {

/// Names a subscription, a look at a marker, or a question to the source of truth. Never reused.
enum class SessionId : std::uint64_t {};

/// Log in, subscribe, and keep polling and probing.
struct Subscribe {
  SessionId id;
  std::string server;
  Duration setup_limit;  ///< For each step up to the first byte of the snapshot.
};

/// Log in, read the marker with a depth-0 search, and log out.
struct ReadMarker {
  SessionId id;
  std::string server;
  std::optional<protocol::MarkerWatch::Look> last_look;
};

struct MarkerReading {
  std::optional<Marker> marker = {};  ///< Empty unless there is a valid one.
  bool is_embedded = false;           ///< The server is Contrail's embedded one, and was not asked.
};

/// Probe a subscription now, unless a probe is under way.
struct Probe {
  SessionId id;
};

/// End a session that has not failed. Nothing more may be reported about it.
struct Close {
  SessionId id;
};

/// Ask discovery for a fresh listing.
struct Rediscover {};

/// Call SourceOfTruth::which_exist(), and report with Synchronizer::on_existence().
struct AskWhichExist {
  SessionId id;
  std::shared_ptr<const std::vector<db::Item>> items;
};

/// Call SourceOfTruth::what_is_lacking(), and report with Synchronizer::on_lacking().
struct AskWhatIsLacking {
  SessionId id;
  std::shared_ptr<const std::vector<db::NodeIdentity>> nodes;
  std::size_t most;
};

/// Commit the stage, report that with Synchronizer::on_committed(), and advance again. It always comes alone.
struct Commit {
  std::string server;
  db::SyncStage* stage = nullptr;
  std::optional<Marker> marker = {};
  SessionId id = {};
};

/// A subscription has failed, or has been given up.
struct Lost {
  std::string server;
  std::string cause;
};

/// The state, the server or the reason has changed.
struct Announce {
  Status status;
};

struct Log {
  LogLevel level;
  std::string message;
};

using Action = std::variant<Subscribe, ReadMarker, Probe, Close, Rediscover, AskWhichExist, AskWhatIsLacking,
                            Commit, Lost, Announce, Log>;

}  // namespace ifmap_v1::sync
