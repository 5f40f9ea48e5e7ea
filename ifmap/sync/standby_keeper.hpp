#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "ifmap/sync/servers.hpp"
#include "ifmap/sync/standby_watch.hpp"

namespace ifmap_v1::sync {

/// Decides when a standby is opened, when it is replaced, and when it takes over from a source that has not
/// failed. It outlives each standby.
class StandbyKeeper {
 public:
  enum class Advice : std::uint8_t { keep, promote, replace };

  StandbyKeeper(const Policy& policy, const Gate& gate, const Servers& servers, Random::result_type seed);

  [[nodiscard]] TimePoint may_open_at() const { return may_open_at_; }

  void on_new_source(TimePoint now);
  void on_appointed(TimePoint now);
  /// Something has happened to the standby or to the source. It is looked at a moment later, so that a
  /// stream of changes pays for few looks, and no change waits for one.
  void on_news(TimePoint now);
  /// There may now be a server to replace it with.
  void on_listing() { tenure_.look_at = tenure_.began; }
  void on_promoted(TimePoint now);
  /// It has failed, or is given up. Returns false if that only repeats the failure before it.
  bool on_gone(const Session& standby, const std::string& cause, TimePoint now);

  /// `graph` is the marker that the graph was last committed under. It may probe the source.
  Advice advise(Session& standby, Session& source, const std::optional<Marker>& graph, TimePoint now,
                Agenda& agenda);

  [[nodiscard]] StandbyStatus report(const Sessions& sessions) const;

 private:
  /// All that concerns the present standby.
  struct Tenure {
    TimePoint began;
    Deadline look_at;
    StandbyWatch watch = {};
    bool has_been_ready = false;
    bool has_lasted = false;
  };

  [[nodiscard]] Deadline look_due(const Session& standby) const;
  void look_at(Session& standby, const std::optional<Marker>& graph, TimePoint now, Agenda& agenda);
  [[nodiscard]] bool leads_only_since(std::optional<TimePoint> time) const;
  /// If not, it arranges a look for then.
  bool has_passed(std::optional<TimePoint> since, Duration time, TimePoint now);
  bool is_source_stuck(Session& source, TimePoint now, Agenda& agenda);
  bool is_source_lagging(TimePoint now);
  bool is_worth_replacing(const Session& standby, TimePoint now);
  [[nodiscard]] bool has_another_server_than(const Session& one, const Session& other) const;
  void end_tenure(TimePoint now);

  const Policy* policy_;
  const Gate* gate_;
  const Servers* servers_;
  Random random_;

  Tenure tenure_;
  std::optional<TimePoint> overtook_at_;

  Backoff delays_;
  TimePoint may_open_at_;
  Backoff patiences_;
  Duration patience_;
  std::map<std::string, std::string> failures_to_connect_;  ///< Since the last standby that did connect.
  std::string last_loss_;
};

}  // namespace ifmap_v1::sync
