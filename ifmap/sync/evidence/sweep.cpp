#include "ifmap/sync/evidence/sweep.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace ifmap_v1::sync {
namespace {

/// With only one, a source of truth that is late at first and a server that is late at last would pass for
/// one lasting difference.
constexpr int second_looks = 4;
constexpr std::size_t most_examples = 10;

}  // namespace

void Sweep::on_compared(SourceOfTruth::Comparison comparison, TimePoint asked_at, TimePoint now) {
  const bool was_stale = is_stale();
  std::map<db::Trait, Finding> earlier = std::exchange(findings_, {});
  const bool is_partial = !comparison.doubt.empty() || comparison.discrepancies.size() >= most_discrepancies;
  for (Discrepancy& each : comparison.discrepancies) {
    const db::Trait trait = trait_of(each);
    if (auto known = earlier.extract(trait)) {
      on_found_again(known.mapped(), was_stale, asked_at);
      known.mapped().discrepancy = std::move(each);
      findings_.insert(std::move(known));
    } else {
      findings_.try_emplace(trait, Finding{std::move(each), compared_at_.value_or(asked_at), now});
    }
  }
  // An answer that has left something out must not make a stale graph current.
  if (is_partial && !is_stale()) {
    std::erase_if(earlier, [](const auto& entry) { return !entry.second.has_lasted; });
    findings_.merge(earlier);
  }
  compared_at_ = asked_at;
  looked_at_ = now;
}

Deadline Sweep::second_look_due() const {
  if (findings_.empty() || is_stale()) return std::nullopt;
  return looked_at_ + (quiet_period_ / second_looks);
}

Batch Sweep::take_second_look(TimePoint now) {
  looked_at_ = now;
  in_the_second_look_.clear();
  std::vector<db::Item> items;
  for (const auto& [trait, finding] : findings_ | std::views::take(batch_size)) {
    in_the_second_look_.push_back(trait);
    items.push_back(finding.discrepancy.item());
  }
  return std::make_shared<const std::vector<db::Item>>(std::move(items));
}

void Sweep::on_second_look(std::span<const Currency> answers) {
  for (std::size_t index = 0; index < answers.size(); ++index) {
    const auto found = findings_.find(in_the_second_look_[index]);
    const bool is_clear = answers[index] == Currency::current || answers[index] == Currency::outdated;
    if (found == findings_.end() || !is_clear) continue;
    // It was asked about the graph's value, or else about the one that the graph lacks.
    const Currency if_it_differs =
        found->second.discrepancy.in_graph ? Currency::outdated : Currency::current;
    if (answers[index] == if_it_differs) {
      on_found_again(found->second, false, looked_at_);
    } else {
      findings_.erase(found);
    }
  }
}

void Sweep::on_found_again(Finding& finding, bool is_already_stale, TimePoint asked_at) const {
  const bool has_had_its_looks = ++finding.later_looks >= second_looks || is_already_stale;
  finding.has_lasted = has_had_its_looks && asked_at >= finding.found_at + quiet_period_;
}

void Sweep::on_live_delete(const db::Item& item) {
  const auto found = findings_.find(trait_of({.in_database = item}));
  if (found != findings_.end() && !found->second.has_lasted) findings_.erase(found);
}

void Sweep::observe(const db::Pinned& graph, const std::set<db::Trait>& excused) {
  std::erase_if(findings_, [&](const auto& entry) {
    return excused.contains(entry.first) || !still_has(graph, entry.second.discrepancy);
  });
}

bool Sweep::is_stale() const {
  return std::ranges::any_of(findings_ | std::views::values, &Finding::has_lasted);
}

std::optional<Staleness> Sweep::staleness_of(const db::SyncStage& stage) const {
  Staleness staleness{.since = TimePoint::max()};
  for (const auto& [trait, finding] : findings_) {
    if (!finding.has_lasted || stage.differs_in(finding.discrepancy.item())) continue;
    staleness.items.push_back(trait);
    if (staleness.examples.size() < most_examples) staleness.examples.push_back(finding.discrepancy.item());
    staleness.since = std::min(staleness.since, finding.agreed_at);
  }
  return staleness.items.empty() ? std::nullopt : std::optional{std::move(staleness)};
}

}  // namespace ifmap_v1::sync
