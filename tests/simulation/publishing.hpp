#pragma once

#include <list>
#include <map>
#include <set>
#include <string>

#include "ifmap/publisher/desired_graph.hpp"
#include "ifmap/publisher/feeder.hpp"
#include "tests/simulation/server.hpp"

namespace ifmap_v1::sim {

class World;

/// The shipped decisions of a Publisher, feeding every server of the world with its database. It plays the
/// part of the Courier, and holds the publisher to its own promises. A broken one throws Violation.
class Publishing {
 public:
  /// It starts with the database's last generation.
  Publishing(World& world, std::uint64_t seed);

  /// The database has sealed a generation.
  void follow_database();
  /// Does all that is due now, and returns when more will be.
  Deadline act();

  [[nodiscard]] const PublishedServer& status(const std::string& server) const;
  /// For when the troubles are long over. It passes over a server whose troubles never end.
  void check_convergence() const;

 private:
  struct Request {
    publisher::Publish publish;
    TimePoint arrives;
    TimePoint is_answered;
    bool has_arrived = false;
  };

  struct Connection {
    TimePoint opened;
    std::optional<unsigned> life = {};  ///< Of the server, at the login.
    std::size_t log_position = 0;
    std::size_t own_writes_until = 0;  ///< A position in the log, unless someone else has written.
    std::set<std::size_t> own_deletes = {};
    std::optional<Request> request = {};
    std::optional<TimePoint> probed_at = {};
  };

  struct Feed {
    Feed(const PublisherOptions& options, const std::string& name, std::uint64_t seed)
        : server{name}, feeder{options, name, seed} {}

    std::string server;
    publisher::Feeder feeder;
    std::optional<Connection> connection;
  };

  void hand_over_goal();
  void decide(Feed& feed);
  /// Does the next thing that is due on the connection, and returns whether there was one.
  bool progress(Feed& feed, Connection& connection);
  void log_in(Feed& feed, Connection& connection);
  void answer_poll(Feed& feed, Connection& connection);
  void carry_out(const publisher::Publish& publish, Server& server, Connection& connection);
  void set_marker(const db::Item& item, Server& server, const Connection& connection);
  void fail(Feed& feed, const Error& error);
  bool is_due(TimePoint when);

  World* world_;
  PublisherOptions options_{.max_request_size = 12'000};
  publisher::DesiredGraph desired_{config_root()};
  Contents given_;
  std::list<Feed> feeds_;
  Deadline next_due_;
};

}  // namespace ifmap_v1::sim
