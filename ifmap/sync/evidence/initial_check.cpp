#include "ifmap/sync/evidence/initial_check.hpp"

#include <algorithm>
#include <utility>

namespace ifmap_v1::sync {
namespace {

constexpr std::chrono::seconds time_in_flight{3};

std::optional<db::NodeId> namesake_among(std::span<const db::NodeIdentity> nodes,
                                         std::span<const Discrepancy> lacking) {
  std::set<db::NodeId> named;
  for (const Discrepancy& each : lacking) {
    if (!each.item().peer) named.insert(each.item().node);
  }
  const auto found = std::ranges::find_if(
      nodes, [&](const db::NodeIdentity& node) { return node.uuid && named.contains(node.id); });
  return found == nodes.end() ? std::nullopt : std::optional{found->id};
}

}  // namespace

void InitialCheck::observe(const db::SyncStage& stage) {
  while (!old_namesake_ && !open_.empty() && !still_has(stage, open_.back())) open_.pop_back();
  if (has_cleared()) compared_.reset();
}

void InitialCheck::on_live_delete(const db::Item& item) {
  // With one more than a question takes, everything is compared again.
  if (compared_ && deleted_.size() <= batch_size) deleted_.push_back(item);
}

Deadline InitialCheck::due() const {
  if (has_cleared()) return std::nullopt;
  return objects() ? repeats_at_ : TimePoint{};
}

Question InitialCheck::take_question(const db::SyncStage& stage, std::size_t excused, TimePoint now) {
  asked_at_ = now;
  is_asking_ = true;
  if (!has_had_every_object_ && knows_all_ && !objects()) {
    has_had_every_object_ = true;
    knows_all_ = false;
  }
  const std::size_t most = most_discrepancies + excused;
  std::vector<db::Item> deleted = std::exchange(deleted_, {});
  if (has_compared_all() && deleted.size() <= batch_size) {
    asked_deletes_ = std::make_shared<const std::vector<db::Item>>(std::move(deleted));
    return WhichExist{asked_deletes_, compared_};
  }
  if (has_had_every_object_) {
    compared_ = std::make_shared<const db::Graph>(stage.copy());
    return Compare{compared_, most};
  }
  asked_nodes_ = std::make_shared<const std::vector<db::NodeIdentity>>(stage.nodes());
  return WhatIsLacking{asked_nodes_, most};
}

SourceOfTruth::Comparison InitialCheck::as_comparison(Reply reply) {
  if (auto* comparison = std::get_if<SourceOfTruth::Comparison>(&reply)) return std::move(*comparison);
  SourceOfTruth::Comparison lacking;
  if (const auto* answer = std::get_if<SourceOfTruth::Answer>(&reply)) {
    for (std::size_t index = 0; index < answer->items.size(); ++index) {
      if (answer->items[index] == Existence::exists)
        lacking.discrepancies.push_back({.in_database = asked_deletes_->at(index)});
    }
    if (std::ranges::count(answer->items, Existence::unknown) > 0) lacking.doubt = answer->doubt;
    return lacking;
  }
  for (db::Item& item : std::get<std::vector<db::Item>>(reply))
    lacking.discrepancies.push_back({.in_database = std::move(item)});
  return lacking;
}

void InitialCheck::on_answer(Reply reply, const std::set<db::Trait>& excused, TimePoint repeats_at,
                             TimePoint now) {
  SourceOfTruth::Comparison answer = as_comparison(std::move(reply));
  std::vector<Discrepancy>& found = answer.discrepancies;
  is_asking_ = false;
  has_failed_ = !answer.doubt.empty();
  answered_at_ = now;
  repeats_at_ = repeats_at;
  std::erase_if(found, [&](const Discrepancy& each) { return excused.contains(trait_of(each)); });
  knows_all_ = !has_failed_ && found.size() < most_discrepancies;
  const auto nodes = std::exchange(asked_nodes_, nullptr);
  old_namesake_ = nodes ? namesake_among(*nodes, found) : std::nullopt;
  open_ = std::move(found);
}

void InitialCheck::on_failure() {
  asked_nodes_.reset();
  if (has_compared_all()) knows_all_ = false;  // The deletes have gone without an answer.
  is_asking_ = false;
  has_failed_ = true;
}

Deadline InitialCheck::may_be_in_flight_until() const {
  return objects() && knows_all_ ? Deadline{answered_at_ + time_in_flight} : std::nullopt;
}

std::set<db::Trait> InitialCheck::objections() const {
  std::set<db::Trait> traits;
  for (const Discrepancy& each : open_) traits.insert(trait_of(each));
  return traits;
}

}  // namespace ifmap_v1::sync
