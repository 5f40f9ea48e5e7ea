#pragma once

#include <string>
#include <variant>
#include <vector>

#include "base/time.hpp"
#include "ifmap/options.hpp"
#include "ifmap/protocol/requests.hpp"

namespace ifmap_v1::publisher {

/// Log in, subscribe to the root, and keep polling and probing.
struct Subscribe {
  Duration setup_limit;  ///< For each step up to the first byte of the snapshot.
};

/// One request. Report its answer with Feeder::on_acknowledged(). No other comes before that.
struct Publish {
  /// Never both, because Contrail's build of irond would not report the deletes.
  enum class Kind : std::uint8_t { updates, deletes };

  Kind kind = Kind::updates;
  std::vector<db::Item> items = {};
  std::string owner = {};  ///< Unless it is empty, only the values of this publisher are deleted.

  [[nodiscard]] protocol::Request request() const {
    return kind == Kind::updates ? protocol::publish_updates(items, Lifetime::forever)
                                 : protocol::publish_deletes(items, owner);
  }
};

/// Probe the server now, unless a probe is under way.
struct Probe {};

/// Drop the session. Nothing more may be reported about it.
struct Close {};

struct Log {
  LogLevel level;
  std::string message;
};

using Action = std::variant<Subscribe, Publish, Probe, Close, Log>;

}  // namespace ifmap_v1::publisher
