#pragma once

#include <optional>
#include <utility>

#include "ifmap/src/sync/policy.hpp"
#include "ifmap/src/sync/replica.hpp"
#include "ifmap/src/sync/settling.hpp"
#include "ifmap/src/sync/unmarked.hpp"

namespace ifmap::sync {

/// One session's claim to be the graph, and the evidence that the gate weighs.
class Candidate {
 public:
  Candidate(db::Graph& graph, const Policy& policy, std::optional<Timestamp> marker_history)
      : policy_{&policy}, replica_{graph, policy.root, marker_history} {}

  void on_entries(std::span<const Entry> entries);
  /// Which limit its stage has passed, if any. It then takes no more entries, and is never whole again.
  [[nodiscard]] const std::string& excess() const { return excess_; }
  /// Call it at the end of the snapshot, and of every later reply.
  void on_reply_end(TimePoint now);

  /// Only then may it be judged or committed: the snapshot is here and no reply is half read.
  [[nodiscard]] bool is_whole() const { return settling_ && !is_reading_ && excess_.empty(); }
  [[nodiscard]] bool is_reading() const { return is_reading_; }
  [[nodiscard]] bool has_snapshot() const { return settling_.has_value(); }

  [[nodiscard]] const MarkerWatch& marker() const { return replica_.marker; }
  [[nodiscard]] const db::Stage& stage() const { return replica_.stage; }
  [[nodiscard]] std::size_t missing() const { return stage().pending().deleted; }
  [[nodiscard]] bool is_bare_root() const { return replica_.is_bare_root(); }

  /// When it counts as settled, if nothing more happens.
  [[nodiscard]] TimePoint settled_at() const;
  [[nodiscard]] const Settling& settling() const { return settling_.value(); }

  /// Without a marker, having settled once confirms a server until it is purged.
  [[nodiscard]] bool has_settled() const { return has_settled_; }
  void note_settled() { has_settled_ = true; }

  /// Whether the graph last came from this session.
  [[nodiscard]] bool is_source() const { return is_source_; }
  std::optional<db::Difference> commit(std::chrono::milliseconds patience);
  /// What it has received beyond its marker since the last call.
  Unmarked take_unmarked() { return std::exchange(unmarked_, {}); }

  [[nodiscard]] std::size_t visible_items() const {
    return stage().size() - stage().pending().added + missing();
  }

 private:
  void on_entry(const Entry& entry);
  void note_age(const Entry& entry);
  [[nodiscard]] bool has_new_mass_delete() const;

  const Policy* policy_;
  Replica replica_;
  std::optional<Settling> settling_;
  std::string excess_;
  bool is_reading_ = false;
  bool has_settled_ = false;
  bool is_source_ = false;
  std::uint64_t purges_seen_ = 0;

  Unmarked unmarked_;
  std::optional<Timestamp> newest_;
  bool reply_has_marker_ = false;
};

}  // namespace ifmap::sync
