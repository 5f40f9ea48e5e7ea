#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/time.hpp"
#include "db/internal/sync_stage.hpp"
#include "ifmap/options.hpp"
#include "ifmap/protocol/marker_watch.hpp"
#include "ifmap/status.hpp"
#include "ifmap/sync/question.hpp"

namespace ifmap_v1::sync {

/// Names a subscription, a look at a marker, or a question to the source of truth. Never reused.
enum class SessionId : std::uint64_t {};

/// Log in, subscribe, and keep polling and probing.
struct Subscribe {
  SessionId id;
  std::string server;
  Duration setup_limit;  ///< For each step up to the first byte of the snapshot.
  /// First find out whether the server is that of this session under another name, and report with
  /// Synchronizer::on_compared(). If it is, do not log in, since that would end the session.
  std::optional<SessionId> beside = {};
};

/// Log in, read the marker with a depth-0 search, and log out.
struct ReadMarker {
  SessionId id;
  std::string server;
  std::optional<protocol::MarkerWatch::Look> last_look;
  std::optional<SessionId> beside = {};  ///< As in Subscribe.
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

/// Put the question to the source of truth, and report with Synchronizer::on_truth_reply().
struct Ask {
  SessionId id;
  Question question;
  /// It may take long, and must not delay the others. One of each kind is open at most.
  bool is_in_the_background = false;
};

/// Commit the stage, report that with Synchronizer::on_committed(), and advance again. It always comes alone.
struct Commit {
  std::string server;
  db::SyncStage* stage = nullptr;
  std::optional<Marker> marker = {};
  SessionId id = {};
  bool is_confirmed = false;  ///< Whether a server has confirmed the graph, by this commit or an earlier one.
};

/// A subscription has failed, or has been given up.
struct Lost {
  std::string server;
  std::string cause;
};

/// The state, the server, the reason or the causes of the disputes have changed.
struct Announce {
  Status status;
};

struct Log {
  LogLevel level;
  std::string message;
};

using Action =
    std::variant<Subscribe, ReadMarker, Probe, Close, Rediscover, Ask, Commit, Lost, Announce, Log>;

/// Collects what the decisions want done, and when they want to be asked again.
class Actions {
 public:
  void add(Action action) { actions_.push_back(std::move(action)); }
  void warn(std::string message) { add(Log{LogLevel::warning, std::move(message)}); }
  std::vector<Action> take() { return std::exchange(actions_, {}); }

  void wake_at(Deadline when) { deadline_ = earliest(deadline_, when); }
  [[nodiscard]] Deadline deadline() const { return deadline_; }
  void forget_deadline() { deadline_.reset(); }

  SessionId new_id() { return SessionId{++last_id_}; }

 private:
  std::vector<Action> actions_;
  Deadline deadline_;
  std::uint64_t last_id_ = 0;
};

}  // namespace ifmap_v1::sync
