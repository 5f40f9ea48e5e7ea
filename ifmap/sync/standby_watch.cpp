#include "ifmap/sync/standby_watch.hpp"

#include <fmt/format.h>

namespace ifmap_v1::sync {
namespace {

bool lacks_its_marker(const Candidate& candidate) {
  const EndOfRib mode = candidate.policy().end_of_rib;
  if (mode == EndOfRib::none || candidate.marker().marker()) return false;
  return mode == EndOfRib::marker || candidate.marker().is_expected();
}

/// The gate's own reasons name timers and releases, and a standby has neither.
std::string describe(const Candidate& candidate, const Verdict& verdict, const std::optional<Marker>& graph) {
  if (verdict.state == State::synced) return {};
  if (lacks_its_marker(candidate)) return candidate.marker().objection();
  if (candidate.digest().fails()) return protocol::digest_mismatch;
  const std::optional<Marker> marker = candidate.marker().marker();
  if (marker && graph && is_ahead(graph, marker)) {
    return fmt::format("behind: it is at generation {}, and the graph at {}", marker->generation.value_or(0),
                       graph->generation.value_or(0));
  }
  if (candidate.is_bare_root()) return "it has nothing but a bare root";
  if (candidate.missing() > 0)
    return fmt::format("it lacks {} of {} items", candidate.missing(), candidate.visible_items());
  return "it differs from the graph, and may be behind";
}

}  // namespace

void StandbyWatch::look_at(Session& standby, const Gate& gate, const std::optional<Marker>& graph,
                           TimePoint now) {
  Candidate& candidate = standby.candidate();
  bool is_fit = false;
  if (candidate.is_slow()) {
    obstacle_ = standby.verdict().reason;
  } else if (!candidate.has_snapshot()) {
    if (standby.verdict().state == State::loading) obstacle_ = "reading the snapshot";
    is_fit = true;
  } else if (!candidate.is_whole()) {
    obstacle_ = "reading a long reply";
    return;
  } else {
    compare(candidate, gate, graph, now);
    is_fit = is_ready() || only_trails(candidate, gate, now);
  }
  unfit_since_ = is_fit ? std::nullopt : earliest(unfit_since_, now);
}

void StandbyWatch::compare(Candidate& candidate, const Gate& gate, const std::optional<Marker>& graph,
                           TimePoint now) {
  const db::SyncStage& stage = candidate.stage();
  Lockstep& lockstep = candidate.lockstep();
  lockstep.tidy(stage, candidate.policy().quiet_period, now);
  // What the gate finds on the way is dropped: a standby begins no hold.
  obstacle_ = describe(candidate, gate.judge(candidate, {}, now).verdict, graph);

  const bool has_generations = candidate.policy().end_of_rib != EndOfRib::none;
  const std::optional<Marker> marker = has_generations ? candidate.marker().marker() : std::nullopt;
  // A source that has had a batch, and only waits for its marker, withholds nothing.
  if (stage.pending().empty()) {
    lead_ = {};
  } else {
    lead_.observe(marker, graph, now);
  }
  if (marker) lag_.observe(graph, marker, now);
  comparison_ = candidate.comparison();

  const Lockstep::Lasting lasting = lockstep.lasting(stage, now);
  lasting_differences_ = lasting.items.value_or(lasting_differences_);
  changes_at_ = lasting.changes_at;
}

bool StandbyWatch::only_trails(const Candidate& candidate, const Gate& gate, TimePoint now) const {
  if (lacks_its_marker(candidate) || candidate.digest().fails() || lasting_differences_ > 0) return false;
  const std::optional<Marker> marker = candidate.marker().marker();
  if (marker && !gate.may_accept(*marker)) return lag_.since() > now - lasting_difference;
  return comparison_.trailing > 0;
}

}  // namespace ifmap_v1::sync
