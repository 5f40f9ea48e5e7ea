#include "ifmap/sync/schedule/standby_watch.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "ifmap/sync/gate/gate.hpp"
#include "ifmap/sync/gate/verdict_text.hpp"

namespace ifmap_v1::sync {
namespace {

/// A count lists the differences. Of more than this many, it takes all to be lasting.
constexpr std::size_t most_listed = 10'000;

/// The gate's own reasons name waits and releases, and a standby has neither.
std::string obstacle_of(const Session& standby, const Ruling& ruling, std::size_t excused, TimePoint now) {
  const auto* blocked = std::get_if<Blocked>(&ruling.verdict);
  if (blocked != nullptr && blocked->why == Doubt::no_marker) return standby.marker_watch().objection();
  if (blocked != nullptr && blocked->why <= Doubt::too_deep) return describe(blocked->why, standby, now);
  if (standby.disputes().open_after(ruling.proof) <= excused && ruling.lets_changes_flow) return {};
  if (standby.is_bare_root()) return "it has nothing but a bare root";
  const std::size_t lacking = standby.stage().difference().deleted;
  if (lacking > excused) return fmt::format("it lacks {} of {} items", lacking, standby.baseline().size());
  return "it differs from the graph, and may be behind";
}

}  // namespace

void StandbyWatch::look_at(const Session& standby, const Session& source, TimePoint now) {
  bool is_fit = false;
  if (standby.is_slow()) {
    obstacle_ = standby.last_report().reason;
  } else if (!standby.has_snapshot()) {
    if (standby.state() == State::loading) obstacle_ = "reading the snapshot";
    is_fit = true;
  } else if (!standby.is_whole()) {
    obstacle_ = "reading a long reply";
    return;
  } else {
    is_fit = compare(standby, source, now);
  }
  unfit_since_ = is_fit ? std::nullopt : earliest(unfit_since_, now);
}

bool StandbyWatch::compare(const Session& standby, const Session& source, TimePoint now) {
  // Items that the source keeps do not count as missing from this standby.
  const std::size_t excused = source.disputes().lacking(db::Absence::unattached);
  const Ruling ruling = judge(standby, {}, now);
  obstacle_ = obstacle_of(standby, ruling, excused, now);
  count_lasting_differences(standby, excused, now);

  const std::optional<Marker> marker =
      standby.policy().end_of_rib == EndOfRib::none ? std::nullopt : standby.marker();
  const std::optional<Marker>& of_the_graph = standby.baseline().marker();
  // A source that has had a batch, and only waits for its marker, withholds nothing.
  if (standby.stage().difference().empty()) lead_ = {};
  if (!standby.stage().difference().empty()) lead_.observe(marker, of_the_graph, now);
  if (marker) lag_.observe(of_the_graph, marker, now);

  const auto* blocked = std::get_if<Blocked>(&ruling.verdict);
  const bool is_unusable =
      blocked != nullptr && blocked->why <= Doubt::too_deep && blocked->why != Doubt::behind;
  const bool only_trails =
      !is_unusable && lasting_differences_ == 0 && lag_.since().value_or(now) > now - lasting_time;
  return is_ready() || only_trails;
}

/// A difference has lasted if two counts in a row have found it.
void StandbyWatch::count_lasting_differences(const Session& standby, std::size_t excused, TimePoint now) {
  const auto [added, changed, deleted] = standby.stage().difference();
  const std::size_t differing = added + changed + deleted;
  if (differing <= excused) {
    next_count_.reset();
    differences_.clear();
  } else if (now >= next_count_.value_or(now)) {
    std::vector<db::Trait> present =
        differing > most_listed ? std::vector<db::Trait>{} : standby.stage().differing_items();
    std::ranges::sort(present);
    std::vector<db::Trait> lasting;
    std::ranges::set_intersection(differences_, present, std::back_inserter(lasting));
    const std::size_t count = differing > most_listed && next_count_ ? differing : lasting.size();
    lasting_differences_ = count - std::min(count, excused);
    differences_ = std::move(present);
    next_count_ = now + lasting_time;
  }
  lasting_differences_ = std::min(lasting_differences_, differing - std::min(differing, excused));
}

}  // namespace ifmap_v1::sync
