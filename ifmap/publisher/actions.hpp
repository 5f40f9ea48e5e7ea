#pragma once

#include <algorithm>
#include <iterator>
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

  /// With an `owner`, only the values of that publisher are deleted.
  Publish(Kind its_kind, const db::Item& item, std::string_view owner = {})
      : kind{its_kind},
        items{item},
        request{kind == Kind::updates ? protocol::publish_updates(items, Lifetime::forever)
                                      : protocol::publish_deletes(items, owner)} {}

  /// `more` must be of the same kind.
  void append(Publish more) {
    std::ranges::move(more.items, std::back_inserter(items));
    request.content += more.request.content;
  }

  Kind kind;
  std::vector<db::Item> items;
  protocol::Request request;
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
