#pragma once

#include <deque>
#include <map>
#include <ostream>
#include <set>
#include <string>
#include <tuple>

#include "tests/simulation/script.hpp"
#include "tests/simulation/violation.hpp"

namespace ifmap_v1::sim {

struct Rules {
  /// Off for a client that makes no promises, and is only measured.
  bool are_checked = true;
  /// Every marker in the script is truthful, so that no delete may be false and no item may go back.
  bool forbid_false_deletes = false;
  /// Its markers may be too early, but the client must never lose over a quarter of the graph.
  bool forbid_large_losses = false;
  /// Gets the client's log and its attempts, with their times.
  std::ostream* log = nullptr;
  /// Every marker has the digest of its generation, so the graph must be a whole one, whatever else goes
  /// wrong.
  bool require_whole_generations = false;
  /// Every publisher in the script is at most half a minute late, so no server may be called stale.
  bool forbid_stale_verdicts = false;
};

struct Outcome {
  /// Items that the client deleted while the publisher's database had them.
  std::size_t false_deletes = 0;
  /// Whether those that it lacked at one time were over a quarter of the graph.
  bool has_lost_a_quarter = false;
  /// For how long the graph was not what that database held.
  Duration stale{};
  /// The part of that in which the client was awake, and a server that answers held just that.
  Duration needlessly_stale{};
  /// The part of that in which the source of truth, if there is one, was giving right answers.
  Duration stale_despite_answers{};
  std::size_t subscriptions = 0;

  bool operator==(const Outcome&) const = default;
};

/// Plays a script and holds the client to G1 to G6 at every step. It knows what each server has told the
/// client, from plain models, and shares no logic with the client.
class Referee final : public Observer {
 public:
  Referee(Rules rules, MakeSubject make_subject) : rules_{rules}, script_{world_, std::move(make_subject)} {}

  /// Throws Violation.
  Outcome play(const std::vector<std::string>& lines);

 private:
  /// A pause or a hang that is no longer than this can fall between two probes: a tenth of the quiet period,
  /// and the second by which a probe may be late.
  static constexpr std::chrono::milliseconds blind_spot{5500};
  static constexpr std::chrono::seconds delete_window{600};

  /// The application keeps one open across several commits.
  struct OldView {
    OldView(const db::Graph& graph, Contents shown) : view{graph.read()}, contents{std::move(shown)} {}

    db::View view;
    Contents contents;
  };

  struct Session {
    std::optional<ServerState> told = {};
    bool is_source = false;
    bool has_withdrawn_its_marker = false;
    bool is_unchecked = false;  ///< The status has not been compared with its last reply.
    /// What it has deleted live, since it last lacked very much.
    std::set<ItemNumber> deleted = {};
    std::set<ItemNumber> deleted_as_source = {};   ///< Of those.
    std::size_t deleted_until_its_last_reply = 0;  ///< Their number, even if that reply left it lacking much.
    /// Those of them that nothing speaks against, and for how long the graph has still had each.
    std::map<ItemNumber, Duration> undisputed_deletes = {};
    std::optional<TimePoint> reply_open_since = {};
    Server::Distortion distortion = {};  ///< Of its snapshot.
    std::optional<Marker> snapshot_marker = {};
    /// What its snapshot has, and the database had replaced or deleted by then.
    Contents outdated_in_its_snapshot = {};
    TimePoint subscribed_at = {};
    std::map<ItemNumber, Duration> delayed_news = {};

    /// The time since the snapshot in which the client was awake and the server alive.
    Duration attended{};
    Duration unattended_for{};
    /// The moment at which that reached a quiet period.
    std::optional<Timestamp> quiet_at = {};
  };

  /// What the graph has been.
  struct Past {
    std::set<std::pair<ItemNumber, Contents::Version>> replaced;
    Contents newest;
    /// Those that its source or the source of truth has said were deleted, and not only lacked.
    Contents seen_deleted;
    Contents falsely_deleted;
    /// Its size before each commit, since the last that had proof of all its deletes.
    std::deque<std::pair<TimePoint, std::size_t>> sizes;
  };

  void on_exit(bool leaves_a_cache) override;
  void on_listing(const discovery::Listing& listing) override;
  void on_attempt(const std::string& server, bool is_subscription) override;
  void on_subscribed(const std::string& server) override;
  void on_reply_begin(const std::string& server) override;
  void on_reply(const std::string& server, std::span<const Update> updates, const ServerState& told) override;
  void on_end(const std::string& server, bool failed) override;
  void on_commit(const std::string& server, db::Difference reported) override;
  void on_release(const std::string& server, bool accepted) override;
  void on_question(const sync::Ask& action) override;
  void on_log(const std::string& message) override;
  void on_time(Duration time) override;
  void on_step(const Status& status) override;

  void remember_commit(const Session& session, const Contents& after);
  void check_status_of_source(const Status& status, Session& source);
  void check_old_view();
  void check_convergence();
  void check_standby();
  void require(bool holds, const char* promise, ItemNumber item = 0) const;

  // In referee_commits.cpp.
  void check_commit(const std::string& server, const Contents& after, db::Difference reported);
  void check_whole_generation(const Contents& after);
  void check_no_rollback(const Session& session, const Contents& after) const;
  void check_hold(const Contents& after) const;
  void check_generation(const Session& session, const Marker& marker, const Contents& after);
  void check_against_the_truth(const Session& session, const Contents& after) const;
  void check_values_against_the_truth(const Session& session, const Contents& after) const;
  void check_quiet_wait(const std::string& name, const Contents& after) const;
  void check_history(const Contents& after) const;
  [[nodiscard]] bool is_fooled_by_a_clock(const Session& session) const;
  /// In items of the real graph, where the bag is one.
  [[nodiscard]] db::Difference difference_to(const Contents& after) const;
  [[nodiscard]] std::size_t real_size(const Contents& contents) const;
  [[nodiscard]] bool is_bare_root(const Contents& contents) const;
  [[nodiscard]] bool is_mass_delete(const Contents& after) const;
  /// So that a question may have gone without an answer. One that is slow can hold up the next for two
  /// minutes.
  [[nodiscard]] bool was_api_lately_troubled() const {
    return world_.now() < api_troubled_until_ + std::chrono::minutes{2};
  }
  [[nodiscard]] bool asks_the_truth() const { return script_.options().source_of_truth != nullptr; }

  // In referee_delays.cpp.
  void measure_staleness(Duration time);
  void check_changes_flow(Duration time);
  void check_kept_items_are_asked_about(Duration time);
  void check_staleness_is_noticed(Duration time);
  [[nodiscard]] bool must_be_followed(const std::string& name, const Session& session) const;
  [[nodiscard]] std::vector<ItemNumber> news_of(const Session& session) const;
  [[nodiscard]] Duration time_in_line(Duration patience) const;
  void check_news_flow(Session& session, Duration time) const;

  Rules rules_;
  World world_{*this};
  Script script_;

  Contents visible_;
  Past past_;
  std::size_t commits_ = 0;
  std::optional<OldView> old_view_;
  std::optional<std::uint64_t> generation_;
  /// Whether a commit at that generation has gone by a snapshot's timestamps, and whether those lied.
  bool generation_came_in_a_snapshot_ = false;
  bool generation_hides_a_write_ = false;
  std::set<std::string> listed_;
  std::map<std::string, Session> sessions_;
  /// For each server that was lost, the others that have not been tried since.
  std::map<std::string, std::set<std::string>> owed_a_try_;
  bool is_released_ = false;
  bool has_been_released_ = false;
  bool has_been_synced_ = false;                ///< Since the client's process started.
  bool has_api_been_troubled_ = false;          ///< The same.
  std::optional<Contents> truth_at_the_start_;  ///< Apart from what a lagging API may not know yet.
  Duration kept_without_a_question_{};
  TimePoint api_troubled_until_;
  std::set<ItemNumber> wrongly_deleted_;  ///< By some server, so that the client may take them for the past.
  Duration slowest_answer_{};
  bool has_api_lagged_ = false;
  bool has_api_kept_deleted_items_ = false;
  /// For how long each item has been wrong in the same way, while the status said that all was well.
  std::map<std::tuple<ItemNumber, Contents::Version, Contents::Version>, Duration> unnoticed_;
  std::string last_reason_;  ///< Only for the log.
  Outcome outcome_;
};

}  // namespace ifmap_v1::sim
