#include "ifmap/sync/evidence/initial_check.hpp"

#include <algorithm>
#include <utility>

#include "ifmap/db/digest.hpp"

namespace ifmap_v1::sync {

void InitialCheck::observe(const db::SyncStage& stage) {
  while (!old_namesake_ && !lacking_.empty() && stage.has(lacking_.back())) lacking_.pop_back();
}

Deadline InitialCheck::due() const {
  if (has_cleared()) return std::nullopt;
  return objects() ? repeats_at_ : TimePoint{};
}

InitialCheck::Nodes InitialCheck::take_question(const db::SyncStage& stage, TimePoint now) {
  asked_at_ = now;
  return asked_ = std::make_shared<const std::vector<db::NodeIdentity>>(stage.nodes());
}

void InitialCheck::on_answer(std::vector<db::Item> lacking, const std::set<db::Trait>& excused,
                             TimePoint repeats_at) {
  const Nodes nodes = std::exchange(asked_, nullptr);
  repeats_at_ = repeats_at;
  knows_all_ = lacking.size() < most_lacking;
  has_had_an_answer_ = true;
  has_failed_ = false;
  std::erase_if(lacking, [&](const db::Item& item) { return excused.contains(db::Digest::of(item).sum); });

  std::set<db::NodeId> named;
  for (const db::Item& item : lacking) {
    if (!item.peer) named.insert(item.node);
  }
  const auto namesake = std::ranges::find_if(
      *nodes, [&](const db::NodeIdentity& node) { return node.uuid && named.contains(node.id); });
  old_namesake_ = namesake == nodes->end() ? std::nullopt : std::optional{namesake->id};
  lacking_ = std::move(lacking);
}

void InitialCheck::on_failure() {
  asked_.reset();
  has_failed_ = !has_had_an_answer_;
}

std::set<db::Trait> InitialCheck::lacking() const {
  std::set<db::Trait> traits;
  for (const db::Item& item : lacking_) traits.insert(db::Digest::of(item).sum);
  return traits;
}

}  // namespace ifmap_v1::sync
