#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "tests/simulation/database.hpp"
#include "tests/simulation/publishing.hpp"
#include "tests/simulation/server.hpp"
#include "tests/simulation/subject.hpp"

namespace ifmap_v1::sim {

/// Hears what passes between the client and the servers.
class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  /// The client's process has ended, with all its sessions. The next one starts from its cache, or from
  /// nothing.
  virtual void on_exit(bool /*leaves_a_cache*/) {}
  virtual void on_listing(const discovery::Listing& /*listing*/) {}
  virtual void on_attempt(const std::string& /*server*/, bool /*is_subscription*/) {}
  virtual void on_subscribed(const std::string& /*server*/) {}
  virtual void on_reply_begin(const std::string& /*server*/) {}
  /// The client now knows `told` of this server, as of the end of a reply.
  virtual void on_reply(const std::string& /*server*/, std::span<const Update> /*updates*/,
                        const ServerState& /*told*/) {}
  /// A subscription has ended, by a failure or by the client's choice.
  virtual void on_end(const std::string& /*server*/, bool /*failed*/) {}
  virtual void on_commit(const std::string& /*server*/, db::Difference /*difference*/) {}
  virtual void on_release(const std::string& /*server*/, bool /*accepted*/) {}
  virtual void on_question(const sync::Ask& /*action*/) {}
  virtual void on_log(const std::string& /*message*/) {}
  /// Before the clock moves on by `time`, in which nothing happens.
  virtual void on_time(Duration /*time*/) {}
  /// After each round of the client's decisions.
  virtual void on_step(const Status& /*status*/) {}
};

inline bool is_about_disputes(const sync::Ask& action) {
  return !action.is_in_the_background && !std::holds_alternative<sync::WhatIsLacking>(action.question);
}

/// Servers, the network and discovery, in virtual time. It plays the part of the Driver.
class World {
 public:
  /// The client's own limits: it finds a hung server within the probe interval and timeout.
  static constexpr std::chrono::seconds time_to_notice_a_hang{35};

  static constexpr std::chrono::seconds probe_interval{5};

  static constexpr TimePoint start_of_time{std::chrono::hours{1}};

  explicit World(Observer& observer) : observer_{&observer} {}

  Server& server(const std::string& name) { return servers_[name]; }
  [[nodiscard]] const std::map<std::string, Server>& servers() const { return servers_; }
  Database& database() { return database_; }
  [[nodiscard]] const Database& database() const { return database_; }
  [[nodiscard]] const Shape& shape() const { return database_.shape; }
  [[nodiscard]] const Contents& truth() const { return database_.contents(); }
  /// Of the kind that is about disputes, or else of the kind that is about everything.
  [[nodiscard]] bool has_an_open_question(bool about_disputes) const;
  [[nodiscard]] Subject& subject() const;
  [[nodiscard]] TimePoint now() const { return now_; }
  /// A timestamp later than all before it.
  Timestamp stamp() { return last_stamp_ += std::chrono::microseconds{1}; }

  /// In place of any earlier one, from whose cache it starts.
  void start(std::unique_ptr<Subject> subject, bool may_be_behind = false);
  /// As fetch() does, it ends when it has a graph, or has tried every server.
  void fetch(std::unique_ptr<Subject> subject);
  /// The client runs out of memory, at once or in its next commit.
  void exhaust_memory();
  void exhaust_memory_in_a_commit(bool is_on) { fails_next_commit_ = is_on; }
  /// In place of any earlier one, as after a crash.
  void start_publisher(std::uint64_t seed) { publisher_ = std::make_unique<Publishing>(*this, seed); }
  void stop_publisher() { publisher_.reset(); }
  /// Null if none is running.
  [[nodiscard]] Publishing* publisher() const { return publisher_.get(); }
  void log(const std::string& message) { observer_->on_log(message); }
  void list(const discovery::Listing& listing);
  void release(const std::string& server, std::size_t deletes);
  void move_to(const std::string& server);
  /// The client probes the API all the time, but only the first probe after this tells it anything.
  void on_api_changed() { api_changed_at_ = now_; }
  /// A paused client does nothing, and what is sent to it waits in its sockets.
  void pause() { is_paused_ = true; }
  void resume();
  [[nodiscard]] bool has_started() const { return subject_ != nullptr; }
  [[nodiscard]] bool is_fetching() const { return is_fetching_; }
  [[nodiscard]] bool is_paused() const { return is_paused_; }
  /// Whether the client has a connection to it, for a subscription or to read its marker.
  [[nodiscard]] bool is_being_tried(const std::string& server) const;
  /// Lets everything happen that is due within `time`.
  void run_for(Duration time);

 private:
  struct Reply {
    std::vector<Update> updates;
    ServerState state;
    bool is_snapshot;
    TimePoint ends;
    bool has_begun = false;  ///< Its first half has been delivered.
  };

  struct Connection {
    std::string server;
    bool is_subscription;
    TimePoint opened;
    Duration setup_limit;
    std::optional<unsigned> life = {};  ///< Of the server, at the login.
    std::size_t log_position = 0;
    bool is_owed_a_snapshot = false;
    std::optional<Reply> reply = {};
    std::optional<TimePoint> probed_at = {};
    TimePoint next_report = {};  ///< Of a relay.
  };

  /// The database is read when the question is put, which makes the answer as old as can be.
  struct Answer {
    TimePoint arrives;
    sync::Ask action;
    Result<sync::Reply> reply;
  };

  void run_client_until(TimePoint end);
  void end_client(bool leaves_a_cache);
  void ask(const sync::Ask& action);
  /// Returns whether one was due.
  bool deliver_answer();
  /// Does the next thing that is due on the connection, and returns whether there was one.
  bool progress(sync::SessionId id, Connection& connection);
  void end_setup(sync::SessionId id, Connection& connection, Duration needed);
  void log_in(sync::SessionId id, Connection& connection);
  bool report_as_a_relay_when_due(sync::SessionId id, Connection& connection);
  void answer_poll(Connection& connection);
  void send_reply(Connection& connection, std::vector<Update> updates, bool is_snapshot);
  void begin_reply(sync::SessionId id, const std::string& server, Reply& reply);
  void end_reply(sync::SessionId id, Connection& connection);
  void deliver(sync::SessionId id, const Update& update);
  void fail(sync::SessionId id, Cause cause, const std::string& message);
  void pass_time(TimePoint until);
  void decide();
  void perform(const sync::Action& action);
  void commit(const sync::Commit& action);

  Observer* observer_;
  std::map<std::string, Server> servers_;
  TimePoint now_ = start_of_time;
  Database database_{now_};
  std::vector<Answer> answers_;
  std::optional<TimePoint> api_changed_at_;
  discovery::Listing listing_;
  std::unique_ptr<Subject> subject_;
  std::unique_ptr<Publishing> publisher_;
  std::map<sync::SessionId, Connection> connections_;
  bool is_paused_ = false;
  bool is_fetching_ = false;
  bool fails_next_commit_ = false;
  TimePoint resumed_at_;
  Deadline next_due_;
  Timestamp last_stamp_;
  Entry link_{.item = {config_root(), db::NodeId{"n", ""}, contrail_metadata("link")}};
};

}  // namespace ifmap_v1::sim
