#pragma once

#include <map>
#include <optional>
#include <string>

#include "ifmap/sync/evidence/history.hpp"
#include "ifmap/sync/evidence/provenance.hpp"
#include "ifmap/sync/evidence/recent_peak.hpp"
#include "ifmap/sync/policy.hpp"

namespace ifmap_v1::sync {

class Session;
struct Ruling;

/// What is known of the graph, whichever sessions come and go. Only commits and the start of a hold change
/// it.
class Baseline {
 public:
  explicit Baseline(const Policy& policy) : policy_{&policy}, peak_{policy.delete_window} {}

  /// The graph has been filled from a cache, and is protected as if it had been committed.
  void resume(const Provenance& provenance, std::size_t size, bool is_bare_root, TimePoint saved_at,
              TimePoint now);
  [[nodiscard]] Provenance provenance(TimePoint now) const;
  /// The same, but its lists hold only what the last commit has added, so its cost follows that commit's
  /// size.
  [[nodiscard]] Provenance last_commit(TimePoint now) const;

  [[nodiscard]] bool has_graph() const { return has_graph_; }
  /// Whether a server has confirmed the graph since this process started.
  [[nodiscard]] bool is_confirmed() const { return ground_.has_value(); }
  /// What has last confirmed it. Ground::graph only if nothing else has in this process.
  [[nodiscard]] std::optional<Ground> ground() const { return ground_; }
  /// Whether it is from a cache that may have missed commits, and is not confirmed yet.
  [[nodiscard]] bool may_be_behind() const { return may_be_behind_; }
  /// When another server than this has last changed it.
  [[nodiscard]] TimePoint last_change_not_by(const std::string& server) const {
    return server == changed_by_ ? changed_by_another_at_ : changed_at_;
  }
  /// Whether its server may have left out what lies deepest.
  [[nodiscard]] bool may_be_cut_off() const { return may_be_cut_off_; }
  /// Whether it is exactly what one server had, with nothing kept from an earlier time.
  [[nodiscard]] bool is_one_state() const { return is_one_state_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  /// What the graph was last committed under, and since when it has had that from its present source.
  [[nodiscard]] const std::optional<Marker>& marker() const { return marker_; }
  [[nodiscard]] TimePoint marker_since() const { return marker_since_; }
  [[nodiscard]] const Excuses& excuses() const { return excuses_; }
  [[nodiscard]] const History& history() const { return history_; }
  [[nodiscard]] History& history() { return history_; }

  /// How far the graph has come in the marker's database, or in the last one if the marker has no generation.
  /// Null if it has had no generation there.
  [[nodiscard]] const Position* floor_for(const Marker& marker) const;
  [[nodiscard]] bool is_below_floor(const Marker& marker) const;
  [[nodiscard]] bool is_above_floor(const std::optional<Marker>& marker) const;

  /// Whether what the session lacks, without proof, is too much to take on one word.
  [[nodiscard]] bool is_mass_delete(const Session& session, TimePoint now) const;
  /// The net loss of the delete window.
  [[nodiscard]] std::size_t recent_loss(TimePoint now) const;
  /// Whether deletes are disputed in spite of a marker. A new session does not settle them with that marker,
  /// or with one like it.
  [[nodiscard]] bool doubts_markers() const { return doubts_markers_; }
  void begin_hold(bool has_a_marker, TimePoint now);

  struct Commit {
    db::Difference difference;
    std::size_t proven_deletes = 0;
    std::optional<Position> position = {};
  };
  void on_committed(const Session& session, const Ruling& ruling, Commit commit, TimePoint now);
  /// In place of that, if memory has run out after the commit.
  void on_committed_without_details(const Session& session);

 private:
  /// As when it began. Or the passing of the window, or the growth of the graph, would end a hold.
  struct Hold {
    std::size_t peak;
    std::size_t size;
  };

  [[nodiscard]] Hold scale(TimePoint now) const {
    return hold_.value_or(Hold{std::max(peak_.at(now), size_), size_});
  }
  [[nodiscard]] Provenance without_its_lists(TimePoint now) const;
  void follow(const Session& session);
  void note_change(const Session& session, TimePoint now);
  void note_excuses(const Session& session, bool is_release);
  void move_floor_to(Position position);
  void lose_track_of_floors();

  const Policy* policy_;
  bool has_graph_ = false;
  std::optional<Ground> ground_;
  bool may_be_behind_ = false;
  bool is_bare_root_ = true;
  bool may_be_cut_off_ = false;
  bool is_one_state_ = false;
  std::size_t size_ = 0;
  std::optional<Marker> marker_;
  TimePoint marker_since_;
  std::string changed_by_;
  TimePoint changed_at_ = TimePoint::min();
  TimePoint changed_by_another_at_ = TimePoint::min();

  std::string latest_database_;
  std::map<std::string, Position> floors_;
  ChangesSinceMarker changes_of_the_last_commit_;
  History history_;
  RecentPeak peak_;
  std::optional<Hold> hold_;
  bool doubts_markers_ = false;
  Excuses excuses_;
  bool was_last_commit_a_release_ = false;
};

}  // namespace ifmap_v1::sync
