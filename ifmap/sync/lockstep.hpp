#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "base/time.hpp"
#include "db/internal/sync_stage.hpp"
#include "ifmap/sync/writes.hpp"

namespace ifmap_v1::sync {

/// How long one server may be ahead of another before that means something.
inline constexpr std::chrono::seconds usual_lead{2};
/// How long a difference between two servers must last to be reported.
inline constexpr std::chrono::seconds lasting_difference{5};

/// Tells which way a session differs from the source beside it, with no need for a marker.
///
/// A stage only knows that item X is missing. If this server has deleted X, and the source has not heard of
/// that yet, a commit is right. If the source has added X, and this server has not heard of that yet, it is a
/// false delete. Both servers get the same writes, so each write is kept until the other side has sent it
/// too, and whoever has writes left over is ahead on that item.
class Lockstep {
 public:
  /// Sorts the items in which the stage differs from the graph. A write of this server is *ignored* once the
  /// source has shown that it is alive, and has not had it `usual_lead` later.
  struct Comparison {
    std::size_t leading = 0;      ///< Only this server has writes left over.
    std::size_t trailing = 0;     ///< The source has.
    std::size_t unexplained = 0;  ///< Neither has, as for a difference that came in the snapshot.

    std::size_t trailing_missing = 0;  ///< Of the trailing, those that this server lacks.
    std::size_t believed_deletes = 0;  ///< Of the leading, the deletes that are not ignored.
    // Among the writes to the leading items.
    std::optional<TimePoint> oldest_write;
    std::optional<TimePoint> oldest_not_ignored;

    [[nodiscard]] bool only_leads() const { return trailing + unexplained == 0; }
  };

  /// How many items have differed for a while.
  struct Lasting {
    std::optional<std::size_t> items = {};  ///< Nothing while that cannot be told.
    Deadline changes_at = {};               ///< If nothing more is written.
  };

  void on_source_entries(std::span<const Entry> entries) { from_source_.add(entries); }
  void on_source_committed(TimePoint now);
  /// At this time the source was alive, and had nothing to say.
  void on_source_current(TimePoint as_of) { source_current_at_ = as_of; }
  /// Another session has become the source, and the graph has moved by writes that were not seen.
  void on_new_source(TimePoint now);

  void on_own_entries(std::span<const Entry> entries) { own_.add(entries); }
  void on_own_reply_end(TimePoint now);
  void on_snapshot(TimePoint now) { unexplained_since_ = now; }
  /// Call it for a mass delete too. Such deletes are one server's alone, and are no news of the database.
  void on_purge();

  /// The same as the source sees it, for when the two change roles.
  [[nodiscard]] Lockstep reversed() &&;

  // These need a stage that is whole.

  /// Notices when nothing is missing. It costs little.
  void observe(const db::SyncStage& stage);
  /// Goes through all writes, and forgets those that no longer matter.
  void tidy(const db::SyncStage& stage, Duration quiet_period, TimePoint now);
  [[nodiscard]] Comparison compare(const db::SyncStage& stage) const;
  [[nodiscard]] Lasting lasting(const db::SyncStage& stage, TimePoint now) const;

  /// Whether it has once lacked nothing but what the source had only just added. Until then its writes may be
  /// those of a refill, and none counts as a lead.
  [[nodiscard]] bool has_been_complete() const { return has_been_complete_; }

 private:
  struct Unmatched {
    std::size_t effect = 0;
    TimePoint at;
  };
  /// Oldest first.
  using Queue = std::vector<Unmatched>;

  /// The writes to one item that only one side has sent.
  struct Race {
    Queue source;
    Queue own;

    [[nodiscard]] TimePoint began() const;
  };
  enum class Side : std::uint8_t { source, own };

  void match(Writes writes, Side sender, TimePoint now);
  [[nodiscard]] bool is_over(const Race& race, Duration quiet_period, TimePoint now) const;
  template <class Test>
  void forget_if(Test is_forgotten);

  Writes from_source_;
  Writes own_;
  std::map<db::Item, Race> races_;
  std::size_t memory_ = 0;

  TimePoint source_current_at_;
  TimePoint caught_up_to_;  ///< When the source committed the latest write that both have sent.
  /// The differences that no race explains are taken to have begun then.
  TimePoint unexplained_since_;
  bool has_been_complete_ = false;
};

}  // namespace ifmap_v1::sync
