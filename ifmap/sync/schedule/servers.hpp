#pragma once

#include <map>
#include <optional>
#include <string>

#include "discovery/internal/server_choice.hpp"
#include "ifmap/sync/schedule/setup_limit.hpp"
#include "ifmap/sync/session/session.hpp"

namespace ifmap_v1::sync {

/// All that is remembered of one server, from one session to the next.
struct ServerRecord {
  /// The server inside Contrail's API server can hold no marker, and keeps a growing queue for every
  /// subscription that it has ever had, until it is restarted. So it is troubled as seldom as can be.
  struct Embedded {
    Backoff delays;
    TimePoint seen_at = {};
    TimePoint may_be_subscribed_at = {};
  };

  /// What a look at its marker has found, while it has had no session.
  struct Finding {
    std::optional<Marker> marker;  ///< Nothing if it has no valid one, or did not answer.
    TimePoint at;
  };

  /// A subscription that replaces one whose contents do not match its digest may be made at once. If that has
  /// not helped, another seldom will, and each costs the server a snapshot.
  struct Resubscriptions {
    Backoff delays{std::chrono::minutes{2}, std::chrono::minutes{10}};
    TimePoint not_before = {};
  };

  SetupLimit setup_limit;
  std::optional<Error> failure = {};  ///< Its last, unless it has answered well since.
  /// What its root looked like at the end of its last reply.
  std::optional<protocol::MarkerWatch::Look> last_look = {};
  std::optional<Embedded> embedded = {};
  std::optional<SessionId> open_look = {};
  std::optional<Finding> finding = {};
  Resubscriptions resubscriptions = {};
  /// The last session that it has been compared with, and whether it is that session's server under another
  /// name.
  std::optional<SessionId> compared_with = {};
  bool is_the_same = false;
};

/// The queue of servers, and a record of each.
class Servers {
 public:
  Servers(const Policy& policy, Random::result_type seed)
      : policy_{&policy}, choice_{{policy.retry_delay, policy.max_retry_delay}, seed}, random_{seed} {}

  /// Servers come and go for years, so those that the choice no longer remembers are forgotten here too.
  void on_listing(discovery::Listing listing);
  /// What a server's answer to a probe has shown.
  void note_kind(const std::string& server, bool is_embedded, TimePoint now);
  void on_reply_end(const Session& session, bool had_snapshot, TimePoint now);
  void on_lost(const Session& session, const Error& error, TimePoint now);
  /// Its session has not failed, but has been of no use.
  void on_given_up(const std::string& server, TimePoint now);
  void on_resubscribed(const std::string& server, TimePoint now);
  /// The answer to ReadMarker, or nothing for its failure.
  void on_look_ended(SessionId id, const std::optional<MarkerReading>& reading, TimePoint now);
  void forget_findings();
  void forget_open_looks();

  [[nodiscard]] discovery::ServerChoice& choice() { return choice_; }
  [[nodiscard]] const discovery::ServerChoice& choice() const { return choice_; }
  ServerRecord& operator[](const std::string& server);
  /// Every server that is listed has one, as has every one with a session.
  [[nodiscard]] const std::map<std::string, ServerRecord>& records() const { return records_; }

 private:
  const Policy* policy_;
  discovery::ServerChoice choice_;
  std::map<std::string, ServerRecord> records_;
  Random random_;
};

}  // namespace ifmap_v1::sync
