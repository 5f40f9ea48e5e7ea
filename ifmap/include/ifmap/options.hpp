#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ifmap/discovery/source.hpp"
#include "ifmap/limits.hpp"
#include "ifmap/names.hpp"
#include "ifmap/source_of_truth.hpp"
#include "ifmap/status.hpp"
#include "ifmap/tls.hpp"

namespace ifmap_v1 {

/// What confirms that a server holds the whole graph.
enum class EndOfRib : std::uint8_t {
  marker,  ///< Proof: the publisher's marker, or ClientOptions::source_of_truth if there is one.
  quiet,   ///< With neither of those, a guess: a server whose missing items have stopped coming back.
  none,    ///< Any snapshot. For graphs that no one refills.
};

enum class LogLevel : std::uint8_t { debug, info, warning, error };

struct ClientOptions {
  /// `https://HOST:PORT`, tried in this order. Give either this or `discovery`.
  std::vector<std::string> servers = {};
  std::shared_ptr<discovery::Source> discovery = {};

  /// For Basic authentication. Each client needs a user of its own: on irond a login ends the user's other
  /// session.
  std::string user = {};
  std::string password = {};
  Tls tls = {};

  /// The graph is what can be reached from here.
  db::NodeId root = config_root();
  EndOfRib end_of_rib = EndOfRib::marker;

  /// A server has settled when nothing that it lacks has come back for this long...
  std::chrono::milliseconds quiet_period = std::chrono::seconds{45};
  /// ...or for this long, once it has shown that it is being refilled.
  std::chrono::milliseconds refill_period = std::chrono::seconds{300};
  /// Deletes of a larger share of the items are held until there is proof. 100 turns holds off.
  double max_delete_percent = 25;
  /// How long a server with the marker must insist on such a delete to be believed without. Zero is never.
  std::chrono::milliseconds hold_time = {};

  /// How often an idle server is asked whether it is alive.
  std::chrono::milliseconds probe_interval = std::chrono::seconds{5};
  /// A server is lost when it owes an answer and no byte comes for this long.
  std::chrono::milliseconds probe_timeout = std::chrono::seconds{30};
  /// The same for the answers to logging in and subscribing, and for the first byte of the snapshot. A
  /// server that needs longer gets twice as long each time, up to 15 minutes.
  std::optional<std::chrono::milliseconds> setup_timeout = {};  ///< By default `probe_timeout`.
  /// The delay before a failed server is tried again doubles from the first to the second, give or take half.
  std::chrono::milliseconds retry_delay = std::chrono::milliseconds{500};
  std::chrono::milliseconds max_retry_delay = std::chrono::seconds{8};

  Limits limits = {};

  /// A Client starts from the graph in this file, and saves each confirmed graph there. fetch() ignores it.
  std::filesystem::path cache = {};
  /// The least time between two saves.
  std::chrono::milliseconds cache_interval = std::chrono::seconds{30};

  // Both run on the graph's delivery thread, in order with its feeds: a state follows the changes that led to
  // it.
  /// Called when the state, the server, the reason or the causes of the disputes change.
  std::function<void(const Status&)> on_state = {};
  std::function<void(LogLevel, std::string_view)> on_log = {};

  /// The net loss of this long a time counts for the hold. With zero each commit is judged alone.
  std::chrono::milliseconds delete_window = std::chrono::seconds{600};

  /// Keep a second session, to another server, which takes over without a download. fetch() ignores it.
  bool standby = false;

  /// What to ask before an item that a server lacks is deleted.
  std::shared_ptr<SourceOfTruth> source_of_truth = {};

  /// Its first line takes the place of `password`. It is read again for each new session.
  std::filesystem::path password_file = {};
};

}  // namespace ifmap_v1
