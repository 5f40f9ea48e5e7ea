#pragma once

#include <optional>

#include "ifmap/publisher.hpp"
#include "ifmap/publisher/caution.hpp"
#include "ifmap/publisher/echo_wait.hpp"
#include "ifmap/publisher/generation_floor.hpp"
#include "ifmap/publisher/pace.hpp"
#include "ifmap/publisher/round.hpp"
#include "ifmap/sync/schedule/setup_limit.hpp"

namespace ifmap_v1::publisher {

/// Decides what one server is sent. It reads the server back, and then repeats three steps:
///
/// 1. A round of requests closes the gap between the server and a goal.
/// 2. When the subscription shows that the server agrees with that goal, the marker is set.
/// 3. When it shows the marker too, the latest generation becomes the goal. Those in between are skipped.
///
/// A server that stops agreeing, because someone else has changed it, gets another round as a repair.
///
/// It has no I/O, no clock and no lock. The caller reports events, then calls advance(), carries out the
/// actions that it returns, and calls it again at deadline().
class Feeder {
 public:
  /// Throws std::invalid_argument for values out of range.
  Feeder(const PublisherOptions& options, std::string server, Random::result_type seed, Caution caution = {});

  void on_goal(Goal goal) { latest_ = std::move(goal); }
  void allow_writes() { may_write_ = true; }

  void on_subscribed(std::string publisher_id);
  void on_entries(std::span<const Entry> entries);
  /// The reply that the entries came in was whole and sound.
  void on_reply_end(bool had_snapshot, TimePoint now);
  void on_acknowledged(TimePoint now);
  void on_answer(const sync::ProbeAnswer& answer, TimePoint now);
  /// The session is over.
  void on_failure(Error error, TimePoint now);
  /// The same, for a server that has outlasted Subscribe::setup_limit.
  void on_setup_timeout(Error error, TimePoint now);

  std::vector<Action> advance(TimePoint now);
  [[nodiscard]] Deadline deadline() const { return deadline_; }

  [[nodiscard]] const PublishedServer& status() const { return status_; }
  /// The last generation that the server has held whole, with our marker. Nothing once that is in doubt.
  [[nodiscard]] std::optional<std::uint64_t> published() const { return published_; }
  /// Nothing until this session has read the server back.
  [[nodiscard]] std::optional<Findings> findings() const;

 private:
  struct Session {
    TimePoint opened_at;
    std::unique_ptr<ServerCopy> copy = {};  ///< Null until it has subscribed.
    bool has_snapshot = false;
    bool began_with_our_items = false;
    bool is_reading = false;
    bool is_reading_an_echo = false;

    std::optional<Round> round = {};
    std::optional<Publish> put_off = {};  ///< The round's first request, while the marker is withdrawn.
    std::optional<Publish> unacknowledged = {};
    std::optional<EchoWait> echo_wait = {};
    bool owes_a_marker = false;
    bool awaits_its_marker = false;
    int repairs = 0;  ///< Since the server last agreed, marker included.
    bool has_been_current = false;
  };

  void on_read_back(Session& session, TimePoint now);

  // The steps of advance().
  void open_when_due(TimePoint now);
  /// Returns whether another may follow at once.
  bool take_a_step(Session& session, TimePoint now);
  void stand_back(const Session& session, const std::string& objection, TimePoint now);
  void start_first_round(Session& session);
  bool yield_to_a_later_generation(Session& session, TimePoint now);
  /// Returns whether the wait is over.
  bool await_echo(Session& session, TimePoint now);
  bool repair(Session& session, TimePoint now);
  void start_round(Session& session);
  void set_marker(Session& session);
  void note_published(Session& session);

  [[nodiscard]] Marker marker_for(const ServerCopy& copy) const;
  void send(Session& session, Publish publish);
  void give_up(Error error, TimePoint now);
  void report(Error error);
  void report_others(const Others& others);
  void log(LogLevel level, const std::string& message);

  db::NodeId root_;
  std::string database_;
  std::size_t request_size_;
  std::size_t most_memory_;
  Caution caution_;

  bool may_write_;
  bool has_taken_over_ = false;  ///< The server has been ours, in this session or an earlier one.
  std::optional<Goal> latest_;
  std::optional<Session> session_;
  GenerationFloor floor_;
  std::optional<std::uint64_t> published_;

  sync::SetupLimit setup_limit_;
  Pace pace_;

  PublishedServer status_;
  PublishedServer status_at_last_log_;
  std::vector<Action> actions_;
  Deadline deadline_;
};

}  // namespace ifmap_v1::publisher
