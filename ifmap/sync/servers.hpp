#pragma once

#include <map>
#include <string>

#include "discovery/internal/server_choice.hpp"
#include "ifmap/result.hpp"
#include "ifmap/sync/embedded_servers.hpp"
#include "ifmap/sync/session.hpp"
#include "ifmap/sync/setup_limits.hpp"

namespace ifmap_v1::sync {

/// What is known of each server from one session to the next.
class Servers {
 public:
  using Look = std::optional<protocol::MarkerWatch::Look>;

  Servers(const Policy& policy, Random::result_type seed)
      : choice_{{policy.retry_delay, policy.max_retry_delay}, seed},
        setup_limits_{policy.setup_timeout},
        embedded_{policy.retry_delay, seed},
        random_{seed} {}

  /// Servers come and go for years, so those that the choice no longer remembers are forgotten here too.
  void on_listing(discovery::Listing listing);
  void on_reply_end(const Session& session, bool had_snapshot, TimePoint now);
  void on_lost(const Session& session, const Error& error, TimePoint now);
  /// Its session has not failed, but has been of no use.
  void on_given_up(const std::string& server, TimePoint now);

  /// For a subscription that replaces one whose contents do not match its digest. The first may be made at
  /// once. If that has not helped, another seldom will, and each costs the server a snapshot.
  [[nodiscard]] TimePoint may_resubscribe_at(const std::string& server) const;
  void on_resubscribed(const std::string& server, TimePoint now);

  [[nodiscard]] discovery::ServerChoice& choice() { return choice_; }
  [[nodiscard]] const discovery::ServerChoice& choice() const { return choice_; }
  [[nodiscard]] SetupLimits& setup_limits() { return setup_limits_; }
  [[nodiscard]] EmbeddedServers& embedded() { return embedded_; }
  [[nodiscard]] const EmbeddedServers& embedded() const { return embedded_; }

  /// What its root looked like at the end of its last reply.
  [[nodiscard]] Look last_look(const std::string& server) const;
  /// The last failure of each server that has not answered well since.
  [[nodiscard]] const std::map<std::string, Error>& failures() const { return failures_; }

 private:
  struct Resubscriptions {
    Backoff delays{std::chrono::minutes{2}, std::chrono::minutes{10}};
    TimePoint not_before;
  };

  discovery::ServerChoice choice_;
  SetupLimits setup_limits_;
  EmbeddedServers embedded_;
  std::map<std::string, Error> failures_;
  std::map<std::string, Look> last_looks_;
  std::map<std::string, Resubscriptions> resubscriptions_;  ///< Since it last matched its digest.
  Random random_;
};

}  // namespace ifmap_v1::sync
