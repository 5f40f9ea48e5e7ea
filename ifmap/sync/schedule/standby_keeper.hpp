#pragma once

#include <optional>
#include <string>

#include "ifmap/sync/schedule/servers.hpp"
#include "ifmap/sync/schedule/standby_watch.hpp"

namespace ifmap_v1::sync {

/// Decides when a standby is opened, when it is replaced, and when it takes over from a source that has not
/// failed. It outlives each standby.
class StandbyKeeper {
 public:
  StandbyKeeper(const Policy& policy, Random::result_type seed);

  void on_new_source(TimePoint now);
  void on_appointed(TimePoint now) { tenure_ = {.began = now, .look_at = now}; }
  /// Something has happened to the standby or to the source. It is looked at a moment later, so that a
  /// stream of changes pays for few looks, and no change waits for one.
  void on_news(TimePoint now);
  void on_promoted(bool has_overtaken, TimePoint now);
  /// It has failed, or is given up.
  void on_gone(const Session& standby, const std::string& cause, TimePoint now);
  void on_replaced() { patience_ = patiences_.next(random_); }
  /// Returns whether a look was due. The deadlines below hold only just after one.
  bool look_when_due(const Session& standby, const Session& source, TimePoint now, Actions& actions);
  void look_again_at(Deadline when) { tenure_.look_at = earliest(tenure_.look_at, when); }

  [[nodiscard]] TimePoint may_open_at() const { return may_open_at_; }
  /// When the source is to be asked whether it is alive, because the standby has changes that it has not
  /// sent.
  [[nodiscard]] static Deadline probe_due(const Session& standby, const Session& source);
  /// When it takes over from a source that has hung.
  [[nodiscard]] Deadline rescue_due(const Session& standby, const Session& source) const;
  /// The same for a source that answers, but stays at an older generation.
  [[nodiscard]] Deadline overtaking_due(const Session& standby, TimePoint now) const;
  [[nodiscard]] Deadline replacement_due(bool is_embedded) const;
  [[nodiscard]] const StandbyWatch& watch() const { return tenure_.watch; }
  [[nodiscard]] const std::string& last_loss() const { return last_loss_; }

 private:
  /// All that concerns the present standby.
  struct Tenure {
    TimePoint began;
    Deadline look_at;
    StandbyWatch watch = {};
    bool has_been_ready = false;
  };

  void reset_delays_if_it_has_lasted(TimePoint now);

  Duration retry_delay_;
  Random random_;
  Tenure tenure_;
  std::optional<TimePoint> overtook_at_;
  Backoff delays_;
  TimePoint may_open_at_;
  Backoff patiences_;
  Duration patience_;
  std::string last_loss_;
};

}  // namespace ifmap_v1::sync
