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

#include "ifmap/db/graph.hpp"
#include "ifmap/options.hpp"
#include "ifmap/result.hpp"

namespace ifmap_v1 {

struct PublisherOptions {
  std::vector<std::string> servers = {};  ///< `https://HOST:PORT`.
  /// What this user has on a server is the publisher's to change and delete. Nothing else may log in as it.
  std::string user = {};
  std::string password = {};
  Tls tls = {};

  db::NodeId root = config_root();
  std::string database = {};  ///< For the marker.

  /// How often an idle server is asked whether it is alive, and at least how often one that is down is tried.
  std::chrono::milliseconds probe_interval = std::chrono::seconds{5};
  /// A server is lost when it owes an answer and no byte comes for this long.
  std::chrono::milliseconds probe_timeout = std::chrono::seconds{30};
  /// In bytes. A value that is larger has a request to itself.
  std::size_t max_request_size = std::size_t{256} << 10U;
  /// For reading a server back. A value, a bag or a node that is over them is refused, as subscribers would.
  Limits limits = {};

  /// It runs on a thread of its own.
  std::function<void(LogLevel, std::string_view)> on_log = {};

  /// Its first line takes the place of `password`. It is read again for each new session.
  std::filesystem::path password_file = {};
};

/// One transaction of the source of truth. The deletes are applied first.
struct Batch {
  /// A single value replaces the last one, and a multiValue is added to its bag.
  std::vector<db::Item> updates = {};
  /// A single value is deleted by its name. A bag loses one equal value.
  std::vector<db::Item> deletes = {};
};

/// How far a Publisher has come with one server.
struct PublishedServer {
  enum class State : std::uint8_t {
    connecting,
    reading,     ///< What the server has is being read back.
    publishing,  ///< The difference is being sent.
    current,     ///< It has the latest generation, and the marker.
    ahead,       ///< It has shown a later generation, and is left alone until the publisher has passed that.
  };

  std::string server;
  State state = State::connecting;
  /// As its marker last showed it. If it is ahead, the generation to pass.
  std::optional<std::uint64_t> generation = {};
  std::optional<Error> last_error = {};  ///< Until it is current again.

  /// Items of other publishers. While there are any, its marker has no digest.
  std::size_t others_items = 0;
  /// Those of them that the graph has too, with another value. The server keeps theirs.
  std::size_t contested_items = 0;

  // Totals since the publisher was made.
  std::uint64_t failures = 0;
  std::uint64_t requests = 0;  ///< Publishes, including those of the marker.
  std::uint64_t updates = 0;   ///< Values.
  std::uint64_t deletes = 0;   ///< Items.
};

struct PublisherStatus {
  std::optional<std::uint64_t> generation = {};  ///< Nothing before the first replace().
  db::Digest digest = {};
  std::size_t items = 0;
  /// Items that no chain of links joins to the root. They are published once one does.
  std::size_t unreachable_items = 0;
  std::vector<PublishedServer> servers = {};
};

/// Keeps IF-MAP servers equal to a graph, each on a thread of its own, and sets their markers. Every member
/// may be called from any thread.
///
/// replace() and apply() return at once, without waiting for a server. Each needs a generation above the
/// last. If one returns an error, it has changed nothing. If one throws, call replace() next.
class Publisher {
 public:
  /// Throws std::invalid_argument for bad options. It connects at the first replace().
  explicit Publisher(const PublisherOptions& options);
  Publisher(const Publisher&) = delete;
  Publisher& operator=(const Publisher&) = delete;
  /// Ends the sessions within a fraction of a second. The servers keep what they have.
  ~Publisher();

  /// Takes a copy of the graph, without its local items.
  Result<> replace(const db::Graph& graph, std::uint64_t generation);
  /// Changes that copy, at a cost that follows the size of the batch.
  Result<> apply(const Batch& batch, std::uint64_t generation);

  [[nodiscard]] PublisherStatus status() const;
  /// Waits until every server has the generation that is the latest now, or a later one of this publisher,
  /// and returns whether that happened.
  bool wait_until_published(std::chrono::milliseconds timeout) const;  // NOLINT(modernize-use-nodiscard)

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ifmap_v1
